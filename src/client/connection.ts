/** Requests to one service, and the errors that they end in. */
import { InputError } from '../io/input-error.js';
import type { Page, ProblemDocument } from '../platform/resources.js';
import { pause } from './pause.js';

/** The service refused a request, or with no `status`, could not be reached. A 400 is an InputError instead. */
export class ServiceError extends Error {
  override readonly name = 'ServiceError';

  constructor(
    message: string,
    readonly status?: number,
    /** With 429 or 503: when to try again. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

export interface ClientOptions {
  /** Such as `http://127.0.0.1:7420`. */
  url: string;
  token: string;
  /** How long one request may wait in all, where the service answers 429 with Retry-After. By default 300. */
  patienceSeconds?: number;
  /** Is told of each such wait. */
  onWait?: (refusal: ServiceError) => void;
}

/** Of a list, which is otherwise read to its end. */
export interface Limit {
  /** The most items to return. */
  limit?: number | undefined;
}

interface RequestOptions extends Omit<RequestInit, 'headers' | 'body'> {
  headers?: Record<string, string>;
  /** A stream can be sent only once. A function gives one for each try. */
  body?: string | Uint8Array | AsyncIterable<Uint8Array> | (() => AsyncIterable<Uint8Array>);
}

const LONGEST_PAGE = 1000;
const PATIENCE_SECONDS = 300;
/** Waits are longer by up to this share, so that clients who were refused together do not return together. */
const JITTER = 0.2;

/** A path whose inserted parts stay one segment each, whatever they hold. */
export function route(fixed: TemplateStringsArray, ...parts: (string | number)[]): string {
  return String.raw(fixed, ...parts.map((part) => encodeURIComponent(part)));
}

/** An undefined member is left out, and a list repeats its name. */
export function withQuery(path: string, query: object): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value].flat()) if (item !== undefined) search.append(name, String(item));
  }
  return search.size === 0 ? path : `${path}?${search.toString()}`;
}

export class Connection {
  readonly url: string;
  readonly #token: string;
  private readonly patienceSeconds: number;
  private readonly onWait: ClientOptions['onWait'];

  constructor({ url, token, patienceSeconds = PATIENCE_SECONDS, onWait }: ClientOptions) {
    if (!URL.canParse(url) || !/^https?:\/\/[^@]*$/i.test(url)) {
      throw new InputError("the service's address must look like http://HOST:PORT");
    }
    // Otherwise fetch would refuse the header, and quote it in its error.
    if (!/^[!-~]+$/.test(token.trim()))
      throw new InputError('the token must be printable ASCII, without spaces');
    this.url = url.replace(/\/+$/, '');
    this.#token = token.trim();
    this.patienceSeconds = patienceSeconds;
    this.onWait = onWait;
  }

  get<Answer>(path: string, query: object = {}): Promise<Answer> {
    return this.json(withQuery(path, query));
  }

  post<Answer>(path: string, body?: unknown, idempotencyKey?: string): Promise<Answer> {
    const headers: Record<string, string> = { 'content-type': 'application/json' };
    if (idempotencyKey !== undefined) headers['idempotency-key'] = idempotencyKey;
    return this.json(path, { method: 'POST', headers, body: JSON.stringify(body) });
  }

  async delete(path: string): Promise<void> {
    await this.request(path, { method: 'DELETE' });
  }

  async list<Item>(path: string, { limit: most, ...filters }: Limit = {}): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const limit = most && Math.min(most - items.length, LONGEST_PAGE);
      const page = await this.get<Page<Item>>(path, { ...filters, limit, cursor });
      for (const item of page.items) items.push(item);
      cursor = page.next ?? undefined;
    } while (cursor !== undefined && items.length < (most ?? Infinity));
    return items;
  }

  /** The answer's body, as it comes. One that breaks off throws, and never just ends. */
  async *bytes(path: string, options?: RequestOptions): AsyncGenerator<Uint8Array> {
    const { body } = await this.request(path, options);
    try {
      if (body) yield* body as AsyncIterable<Uint8Array>;
    } catch (error) {
      throw new ServiceError(`the answer from ${this.url} broke off: ${causeOf(error)}`);
    }
  }

  async json<Answer>(path: string, options?: RequestOptions): Promise<Answer> {
    const response = await this.request(path, options);
    return (await response.json()) as Answer;
  }

  /** A request that was refused with 429 has done nothing, so any may be sent again. */
  private async request(path: string, options: RequestOptions = {}): Promise<Response> {
    const isSpent = typeof options.body === 'object' && Symbol.asyncIterator in options.body;
    for (let waited = 0; ;) {
      const response = await this.send(path, options);
      if (response.ok) return response;
      const error = await refusal(response);
      if (!(error instanceof ServiceError) || error.status !== 429 || isSpent) throw error;
      const seconds = Math.max(1, error.retryAfterSeconds ?? 1);
      waited += seconds;
      if (waited > this.patienceSeconds) throw error;
      this.onWait?.(error);
      await pause(1000 * seconds * (1 + JITTER * Math.random()), options.signal ?? undefined);
    }
  }

  private send(path: string, options: RequestOptions): Promise<Response> {
    const body = typeof options.body === 'function' ? options.body() : options.body;
    const headers = { ...options.headers, authorization: `Bearer ${this.#token}` };
    return fetch(`${this.url}/v1${path}`, { ...options, headers, body }).catch((error: unknown) => {
      if ((error as Error).cause instanceof InputError) throw (error as Error).cause;
      throw new ServiceError(`cannot reach Ergodic at ${this.url}: ${causeOf(error)}`);
    });
  }
}

function causeOf(error: unknown): string {
  const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
  return cause?.code ?? cause?.message ?? message;
}

/** Retry-After is in seconds, or from a proxy perhaps a date (RFC 9110, section 10.2.3). */
function retryAfterOf({ headers }: Response): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(text) ? Number(text) : Math.ceil((Date.parse(text) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

async function refusal(response: Response): Promise<Error> {
  // A proxy on the way answers with something other than a problem document.
  const problem = (await response.json().catch(() => null)) as Partial<ProblemDocument> | null;
  const detail = problem?.detail ?? `${response.url} answered ${response.status} ${response.statusText}`;
  if (response.status === 400) return new InputError(problem?.errors ?? detail);
  return new ServiceError(detail, response.status, retryAfterOf(response));
}
