/** Signed requests to one bucket, which are tried again where that may help. Redirects are not followed. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsV4Signer } from 'aws4fetch';
import { messageOf } from '../../../io/message-of.js';
import { printable } from '../../../io/quoted.js';
import { StorageError } from '../blob-store.js';
import type { S3Location } from '../location.js';
import { textOf } from './xml.js';

const DEFAULT_REGION = 'us-east-1';
const ATTEMPTS = 6;
const FIRST_RETRY_MS = 100;
const SILENCE_MS = 60_000;
/** No answer but an object is nearly as long. */
const LONGEST_DOCUMENT = 4 * 2 ** 20;
const PASSING_FAULTS = [
  'RequestTimeout',
  'InternalError',
  'SlowDown',
  'BadDigest',
  'XAmzContentSHA256Mismatch',
];

export interface S3Request {
  method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  key?: string;
  query?: Record<string, string>;
  body?: Uint8Array;
  /** The bytes wanted of an object. */
  range?: { offset: number; length: number };
  /** The error codes that the caller deals with. */
  expected?: string[];
}

export interface S3Answer {
  headers: http.IncomingHttpHeaders;
  body: Buffer;
  /** S3's name for the error, if it is one. */
  code: string | undefined;
}

export type S3Connection = (request: S3Request) => Promise<S3Answer>;

/** Amazon wants the bucket in the host's name, unless its dots would spoil the certificate. Others take a path. */
export function bucketUrl({ bucket, endpoint, region = DEFAULT_REGION }: S3Location): string {
  if (endpoint) return `${endpoint}/${bucket}`;
  const host = `s3.${region}.amazonaws.com`;
  return bucket.includes('.') ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
}

async function bodyOf(response: http.IncomingMessage, most: number): Promise<Buffer> {
  const stated = Number(response.headers['content-length']);
  // Not from Buffer's shared pool, since readers make typed arrays over it.
  const body = Buffer.allocUnsafeSlow(stated < most ? stated : most);
  let filled = 0;
  response.on('data', (piece: Buffer) => {
    if (filled + piece.length <= body.length) filled += piece.copy(body, filled);
    else response.destroy(new Error('its answer is longer than what was asked for'));
  });
  await finished(response);
  return body.subarray(0, filled);
}

async function exchange(url: URL, headers: Headers, { method, body, range }: S3Request) {
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method,
    headers: Object.fromEntries(headers),
    timeout: SILENCE_MS,
  });
  request.on('timeout', () => request.destroy(new Error(`it was silent for ${SILENCE_MS / 1000} s`)));
  // Once the answer has begun, a failure is met in reading it.
  request.on('error', () => undefined);
  const [response] = (await once(request.end(body), 'response')) as [http.IncomingMessage];
  const status = response.statusCode ?? 0;
  if (range && status === 200 && range.offset > 0) {
    response.destroy();
    throw new Error('it does not serve ranges');
  }
  const content = await bodyOf(response, range && status < 300 ? range.length : LONGEST_DOCUMENT);
  // The end of a multipart upload can fail after its status has been sent.
  const mayBeError = status >= 300 || method === 'POST';
  const code = mayBeError ? textOf(content.toString(), 'Code') : undefined;
  return {
    status,
    headers: response.headers,
    body: content,
    code: code ?? (status < 300 ? undefined : `${status}`),
  };
}

/** The credentials come from the environment, and from nowhere else. */
export function connectToS3(location: S3Location, environment: NodeJS.ProcessEnv): S3Connection {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = environment;
  const base = bucketUrl(location);
  const signing = {
    service: 's3',
    region: location.region ?? DEFAULT_REGION,
    sessionToken: environment.AWS_SESSION_TOKEN?.trim(),
    cache: new Map<string, ArrayBuffer>(),
  };

  function failure(problem: string, kind: StorageError['kind'] = 'unreachable'): StorageError {
    return new StorageError(kind, `the file store in the bucket ${base} ${problem}`);
  }

  function sign({ method, key, query = {}, body, range }: S3Request) {
    if (!accessKeyId || !secretAccessKey) throw failure('needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY');
    const url = new URL(key === undefined ? base : `${base}/${key}`);
    url.search = Object.entries(query)
      .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
      .join('&');
    const sha256 = createHash('sha256').update(body ?? '');
    const headers = {
      'x-amz-content-sha256': sha256.digest('hex'),
      ...(range && { range: `bytes=${range.offset}-${range.offset + range.length - 1}` }),
    };
    const credentials = { accessKeyId: accessKeyId.trim(), secretAccessKey: secretAccessKey.trim() };
    return new AwsV4Signer({ ...signing, ...credentials, method, url: url.href, headers }).sign();
  }

  /** An answer, or the failure that another attempt may get past. */
  async function attempt(request: S3Request): Promise<S3Answer | StorageError> {
    const { url, headers } = await sign(request);
    const answer = await exchange(url, headers, request).catch((error: unknown) =>
      failure(`cannot be reached: ${messageOf(error)}`),
    );
    if (answer instanceof StorageError) return answer;
    const { status, code, body } = answer;
    if (code === undefined || request.expected?.includes(code)) return answer;
    const detail = `${printable(code)} (${printable(textOf(body.toString(), 'Message') ?? `HTTP ${status}`)})`;
    if (status === 507 || /quota/i.test(code)) throw failure(`is full: ${detail}`, 'full');
    const refusal = failure(`answered ${detail}`);
    if (status >= 500 || status === 429 || PASSING_FAULTS.includes(code)) return refusal;
    throw refusal;
  }

  return async (request) => {
    for (let number = 1; ; number++) {
      const outcome = await attempt(request);
      if (!(outcome instanceof StorageError)) return outcome;
      if (number === ATTEMPTS) throw outcome;
      await sleep(FIRST_RETRY_MS * 2 ** (number - 1) * (0.5 + Math.random()));
    }
  };
}
