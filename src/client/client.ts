/** The typed client of the REST API. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { PhaseTiming } from '../compute/description.js';
import { type ByteSource, chunksOf } from '../io/byte-source.js';
import { InputError } from '../io/input-error.js';
import {
  type FileResource,
  hasEnded,
  type JobEvent,
  type JobResource,
  type JobState,
  type KindResource,
  type LogResource,
  type ObservableResource,
  type OutputResource,
  type Page,
  type ProblemDocument,
  type RunnerResource,
  type SeriesResource,
} from '../platform/resources.js';
import { parseEventStream } from './event-stream.js';

export type { JobEvent, JobResource, JobState, OutputResource, SeriesResource };

const RECONNECT_PAUSE_MS = 1000;
const RECONNECT_TRIES = 30;

/** The service refused a request, or with no `status`, could not be reached. A 400 is an InputError instead. */
export class ServiceError extends Error {
  override readonly name = 'ServiceError';

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export interface JobQuery {
  state?: JobState;
  kind?: string;
  tag?: string;
}

export class ErgodicClient {
  readonly url: string;
  readonly #token: string;

  constructor({ url, token }: { url: string; token: string }) {
    if (!URL.canParse(url) || !/^https?:\/\/[^@]*$/i.test(url)) {
      throw new InputError("the service's address must look like http://HOST:PORT");
    }
    // Otherwise fetch would refuse the header, and quote it in its error.
    if (!/^[!-~]+$/.test(token.trim()))
      throw new InputError('the token must be printable ASCII, without spaces');
    this.url = url.replace(/\/+$/, '');
    this.#token = token.trim();
  }

  async upload(source: ByteSource): Promise<FileResource> {
    return this.json('/files', {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream' },
      body: chunksOf(source),
      duplex: 'half',
      // To be able to follow a redirect, fetch would keep a copy of the whole body.
      redirect: 'error',
    });
  }

  async *download(fileId: string): AsyncGenerator<Uint8Array> {
    yield* bodyOf(await this.request(`/files/${encodeURIComponent(fileId)}`));
  }

  submit(document: unknown, options: { idempotencyKey?: string } = {}): Promise<JobResource> {
    const { idempotencyKey } = options;
    return this.post(
      '/jobs',
      document,
      idempotencyKey === undefined ? {} : { 'idempotency-key': idempotencyKey },
    );
  }

  job(id: string): Promise<JobResource> {
    return this.json(jobPath(id));
  }

  /** Every job that matches, newest first. */
  jobs(query: JobQuery = {}): Promise<JobResource[]> {
    return this.list('/jobs', { ...query });
  }

  cancel(id: string): Promise<JobResource> {
    return this.post(jobPath(id, 'cancel'));
  }

  pause(id: string): Promise<JobResource> {
    return this.post(jobPath(id, 'pause'));
  }

  resume(id: string): Promise<JobResource> {
    return this.post(jobPath(id, 'resume'));
  }

  retry(id: string): Promise<JobResource> {
    return this.post(jobPath(id, 'retry'));
  }

  extend(id: string, trajectories: number): Promise<JobResource> {
    return this.post(jobPath(id, 'extend'), { trajectories });
  }

  observables(id: string): Promise<ObservableResource[]> {
    return this.list(jobPath(id, 'observables'));
  }

  observable(id: string, name: string): Promise<SeriesResource> {
    return this.json(jobPath(id, 'observables', name));
  }

  timings(id: string): Promise<PhaseTiming[]> {
    return this.list(jobPath(id, 'timings'));
  }

  files(id: string): Promise<OutputResource[]> {
    return this.list(jobPath(id, 'files'));
  }

  logs(id: string): Promise<LogResource[]> {
    return this.list(jobPath(id, 'logs'));
  }

  kinds(): Promise<KindResource[]> {
    return this.list('/kinds');
  }

  runners(): Promise<RunnerResource[]> {
    return this.list('/runners');
  }

  /**
   * The job's events from its first step on. The last is the `state` in which it ended.
   * A broken connection is taken up again where it broke. An abort throws the signal's reason.
   */
  async *events(id: string, signal?: AbortSignal): AsyncGenerator<JobEvent> {
    const headers: Record<string, string> = { accept: 'text/event-stream' };
    let triesLeft = 0;
    for (;;) {
      try {
        const response = await this.request(jobPath(id, 'events'), { headers, signal });
        for await (const message of parseEventStream(bodyOf(response))) {
          triesLeft = RECONNECT_TRIES;
          if (message.id !== undefined) headers['last-event-id'] = message.id;
          const event = { event: message.event, data: JSON.parse(message.data) as unknown } as JobEvent;
          yield event;
          if (event.event === 'state' && hasEnded(event.data.state)) return;
        }
        throw new ServiceError(`${this.url} ended the events before the job had ended`);
      } catch (error) {
        signal?.throwIfAborted();
        const refused = error instanceof ServiceError && error.status !== undefined && error.status < 500;
        if (refused || triesLeft-- === 0) throw error;
      }
      await sleep(RECONNECT_PAUSE_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  private async list<Item>(path: string, query: Record<string, string | undefined> = {}): Promise<Item[]> {
    const items: Item[] = [];
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, value);
    for (;;) {
      const page = await this.json<Page<Item>>(`${path}?${search.toString()}`);
      items.push(...page.items);
      if (page.next === null) return items;
      search.set('cursor', page.next);
    }
  }

  private post(path: string, body?: unknown, headers: Record<string, string> = {}): Promise<JobResource> {
    return this.json(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  }

  private async json<Answer>(path: string, options?: RequestOptions): Promise<Answer> {
    const response = await this.request(path, options);
    return (await response.json()) as Answer;
  }

  private async request(path: string, options: RequestOptions = {}): Promise<Response> {
    const headers = { ...options.headers, authorization: `Bearer ${this.#token}` };
    const response = await fetch(`${this.url}/v1${path}`, { ...options, headers }).catch((error: unknown) => {
      const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
      if (cause instanceof InputError) throw cause;
      throw new ServiceError(
        `cannot reach Ergodic at ${this.url}: ${cause?.code ?? cause?.message ?? message}`,
      );
    });
    if (!response.ok) throw await refusal(response);
    return response;
  }
}

type RequestOptions = Omit<RequestInit, 'headers'> & { headers?: Record<string, string> };

function jobPath(...parts: string[]): string {
  return `/jobs/${parts.map(encodeURIComponent).join('/')}`;
}

async function* bodyOf(response: Response): AsyncGenerator<Uint8Array> {
  if (response.body) yield* response.body as AsyncIterable<Uint8Array>;
}

async function refusal(response: Response): Promise<Error> {
  // A proxy on the way answers with something other than a problem document.
  const problem = (await response.json().catch(() => null)) as Partial<ProblemDocument> | null;
  const detail = problem?.detail ?? `${response.url} answered ${response.status} ${response.statusText}`;
  if (response.status === 400) return new InputError(problem?.errors ?? detail);
  return new ServiceError(detail, response.status);
}
