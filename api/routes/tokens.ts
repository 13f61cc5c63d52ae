import Type from 'typebox';
import {
  issuedTokenSchema,
  newTokenSchema,
  replacementSchema,
  tokenSchema,
} from '../../src/platform/access/resources.js';
import { onlyPage } from '../../src/platform/paging.js';
import { pageSchema } from '../../src/platform/resources.js';
import {
  createToken,
  CURRENT,
  listTokens,
  replaceToken,
  revokeToken,
  showToken,
} from '../../src/platform/tokens.js';
import { emptyByDefault } from '../requests.js';
import { routes } from './routes.js';

const params = Type.Object({ id: Type.String({ description: "The token's name or id; never its secret." }) });

const schemas = {
  create: {
    operationId: 'createToken',
    summary: 'Create a token, and show its secret this once',
    body: newTokenSchema,
    response: { 201: issuedTokenSchema },
  },
  list: {
    operationId: 'listTokens',
    summary: 'List the tokens, oldest first',
    response: { 200: pageSchema(tokenSchema) },
  },
  current: {
    operationId: 'showCurrentToken',
    summary: 'Show the token that asks',
    response: { 200: tokenSchema },
  },
  revoke: {
    operationId: 'revokeToken',
    summary: 'Revoke a token, and end its open streams',
    description: 'Its jobs go on.',
    params,
    response: { 200: tokenSchema },
  },
  replace: {
    operationId: 'replaceToken',
    summary: 'Give a token a new secret, and perhaps another role',
    description: 'It keeps what it owns. This also brings back a token that was revoked.',
    params,
    body: replacementSchema,
    response: { 200: issuedTokenSchema },
  },
};

export const tokenRoutes = routes('tokens', (app) => {
  const { platform } = app;

  /** The change is made, so its answer, which may hold a secret, must not be lost to a failure here. */
  async function afterCuttingOff<Answer>(answer: Answer): Promise<Answer> {
    await app.openRequests.cutOffRevoked(platform).catch(platform.trouble);
    return answer;
  }

  app.addHook('preValidation', emptyByDefault);
  app.addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });

  app.post('/tokens', { schema: schemas.create }, ({ body }, reply) => {
    reply.code(201);
    return createToken(platform, body);
  });

  app.get('/tokens', { schema: schemas.list }, async () => onlyPage(await listTokens(platform)));

  app.get(`/tokens/${CURRENT}`, { schema: schemas.current }, ({ caller }) =>
    showToken(platform, caller.name),
  );

  app.delete('/tokens/:id', { schema: schemas.revoke }, ({ params }) =>
    revokeToken(platform, params.id).then(afterCuttingOff),
  );

  app.post('/tokens/:id/replace', { schema: schemas.replace }, ({ params, body }) =>
    replaceToken(platform, params.id, body).then(afterCuttingOff),
  );
});
