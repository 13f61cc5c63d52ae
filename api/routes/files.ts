import Type from 'typebox';
import { storeFile } from '../../src/platform/blobs/files.js';
import { fileSchema } from '../../src/platform/resources.js';
import { downloadResponses, sendFile } from '../download.js';
import { judgedLater } from '../requests.js';
import { routes } from './routes.js';

const uploadSchema = {
  operationId: 'uploadFile',
  summary: 'Upload a file',
  consumes: ['application/octet-stream'],
  body: { type: 'string', format: 'binary', description: 'The raw bytes, under any content type.' },
  response: { 201: fileSchema },
};

const downloadSchema = {
  operationId: 'downloadFile',
  summary: 'Download a file, or a range of it',
  params: Type.Object({ id: Type.String({ description: "The file's id." }) }),
  response: downloadResponses,
};

export const fileRoutes = routes('files', (app) => {
  // The body is left unread for the handler to stream. Fastify would refuse a malformed content type.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.addHook('onRequest', (request, _reply, done) => {
    delete request.raw.headers['content-type'];
    done();
  });

  app.post('/files', { schema: uploadSchema, validatorCompiler: judgedLater }, async (request, reply) => {
    // Should the store fail, the connection must stay open for the answer.
    const file = await storeFile(app.platform, request.raw.iterator({ destroyOnReturn: false }));
    reply.code(201).header('location', `/v1/files/${file.id}`);
    return file;
  });

  app.get('/files/:id', { schema: downloadSchema }, (request, reply) =>
    sendFile(request, reply, request.params.id),
  );
});
