import { finished, Readable } from 'node:stream';
import Type from 'typebox';
import { jobEvents, type NumberedEvent, positionAfter } from '../../src/platform/jobs/events.js';
import { findJob } from '../../src/platform/jobs/rows.js';
import { exactJson } from '../../src/io/json.js';
import { media } from '../openapi.js';
import { jobParams } from '../requests.js';
import { routes } from './routes.js';

const EVENT_STREAM = 'text/event-stream';
/** Proxies and clients drop a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

const schema = {
  operationId: 'followJob',
  summary: 'Follow a job, from its first step to its end',
  params: jobParams,
  headers: Type.Object({
    'last-event-id': Type.Optional(Type.String({ description: 'Go on after this event.' })),
  }),
  response: { 200: media(EVENT_STREAM, 'Server-sent events: `state`, `progress`, `observables` and `log`.') },
};

async function* frames(events: AsyncIterable<NumberedEvent>): AsyncGenerator<string> {
  for await (const { id, event, data } of events)
    yield `event: ${event}\nid: ${id}\ndata: ${exactJson(data)}\n\n`;
}

export const eventRoutes = routes('jobs', (app) => {
  const listeners = new Set<AbortController>();
  app.addHook('preClose', (done) => {
    for (const listener of listeners) listener.abort();
    done();
  });

  const options = { schema, exposeHeadRoute: false, config: { isEventStream: true } };
  app.get('/jobs/:id/events', options, async ({ params, headers }, reply) => {
    const position = positionAfter(headers['last-event-id']);
    const { id } = await findJob(app.platform, params.id);

    const listener = new AbortController();
    listeners.add(listener);
    const keepAlive = setInterval(() => {
      const { raw } = reply;
      if (raw.headersSent && !raw.writableEnded && !raw.writableNeedDrain) raw.write(': waiting\n\n');
    }, KEEP_ALIVE_MS);
    // Unlike a `close` listener, this also fires for a client who has left already.
    finished(reply.raw, () => {
      clearInterval(keepAlive);
      listeners.delete(listener);
      listener.abort();
    });

    reply
      .type(EVENT_STREAM)
      .headers({ 'cache-control': 'no-cache', 'x-accel-buffering': 'no', connection: 'close' });
    return Readable.from(frames(jobEvents(app.platform, id, position, listener.signal)));
  });
});
