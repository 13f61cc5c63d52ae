import type { JobEvent } from '../platform/jobs/resources.js';
import { type Connection, route, ServiceError } from './connection.js';
import { parseEventStream } from './event-stream.js';
import { pause } from './pause.js';

const RECONNECT_PAUSE_MS = 1000;
const RECONNECT_TRIES = 30;

/** Whether asking again may help: the service was out of reach, or in trouble of its own. */
function isPassing(error: unknown): boolean {
  return error instanceof ServiceError && (error.status === undefined || error.status >= 500);
}

/** Begins `follow` again when it breaks off, for as long as it has yielded something lately. */
export async function* persisting<Item>(
  follow: () => AsyncIterable<Item>,
  signal?: AbortSignal,
): AsyncGenerator<Item> {
  let triesLeft = 0;
  for (;;) {
    try {
      for await (const item of follow()) {
        triesLeft = RECONNECT_TRIES;
        yield item;
      }
      return;
    } catch (error) {
      signal?.throwIfAborted();
      if (!isPassing(error) || triesLeft-- === 0) throw error;
    }
    await pause(RECONNECT_PAUSE_MS, signal);
  }
}

export function jobEvents(
  connection: Connection,
  id: string,
  signal?: AbortSignal,
): AsyncGenerator<JobEvent> {
  const headers: Record<string, string> = { accept: 'text/event-stream' };
  return persisting(async function* () {
    const body = connection.bytes(route`/jobs/${id}/events`, { headers, signal });
    for await (const message of parseEventStream(body)) {
      if (message.id !== undefined) headers['last-event-id'] = message.id;
      const event = { event: message.event, data: JSON.parse(message.data) as unknown } as JobEvent;
      yield event;
      if (event.event === 'state' && event.data.finishedAt !== null) return;
    }
    throw new ServiceError(`${connection.url} ended the events before the job had ended`);
  }, signal);
}
