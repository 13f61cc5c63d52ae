import type { IncomingMessage } from 'node:http';
import Type from 'typebox';
import { formatBytes } from '../../src/compute/description.js';
import { storeFile } from '../../src/platform/blobs/files.js';
import { uploadLimit } from '../../src/platform/blobs/settings.js';
import { Refusal } from '../../src/platform/errors.js';
import { fileSchema } from '../../src/platform/blobs/resources.js';
import { downloadResponses, sendFile } from '../download.js';
import { judgedLater } from '../requests.js';
import { routes } from './routes.js';

const LINGER_MS = 5000;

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

function tooLarge(limit: number): Refusal {
  const message = `the file exceeds ${formatBytes(limit)}, the limit that ERGODIC_UPLOAD_LIMIT sets for this service`;
  return new Refusal('too-large', { field: 'body', message });
}

async function* limited(request: IncomingMessage, limit: number): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  // Should the store fail, the connection must stay open for the answer.
  for await (const piece of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += piece.length;
    if (bytes > limit) throw tooLarge(limit);
    yield piece;
  }
}

/** Closing a connection with bytes unread resets it, and the client may lose the answer. So it gets a moment. */
function discardRest(request: IncomingMessage): void {
  setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  request.resume();
}

export const fileRoutes = routes('files', (app) => {
  const limit = uploadLimit(process.env);

  // The body is left unread for the handler to stream. Fastify would refuse a malformed content type.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.addHook('onRequest', (request, _reply, done) => {
    delete request.raw.headers['content-type'];
    done();
  });

  app.post('/files', { schema: uploadSchema, validatorCompiler: judgedLater }, async (request, reply) => {
    try {
      if (Number(request.headers['content-length']) > limit) throw tooLarge(limit);
      const file = await storeFile(app.platform, limited(request.raw, limit));
      reply.code(201).header('location', `/v1/files/${file.id}`);
      return file;
    } catch (error) {
      discardRest(request.raw);
      throw error;
    }
  });

  app.get('/files/:id', { schema: downloadSchema }, (request, reply) =>
    sendFile(request, reply, request.params.id),
  );
});
