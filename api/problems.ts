/** Every error is answered with a problem document (RFC 9457). `errors` names each field and its cause. */
import { maxHeaderSize, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { formatBytes } from '../src/compute/description.js';
import { InputError, type Problem } from '../src/io/input-error.js';
import { printable } from '../src/io/quoted.js';
import { StorageError } from '../src/platform/blobs/blob-store.js';
import { DamagedBlobError } from '../src/platform/blobs/blob-source.js';
import { Refusal, type RefusalReason } from '../src/platform/errors.js';
import type { ProblemDocument } from '../src/platform/resources.js';
import { HIDDEN, withoutSecrets } from '../src/platform/secrets.js';
import { isFull, mayPass } from '../src/platform/store/patience.js';
import { isReachable } from '../src/platform/store/store.js';
import { BODY_LIMIT } from './limits.js';

export const PROBLEM_TYPE = 'application/problem+json';
export const DATABASE_DOWN = 'the database cannot be reached; try again shortly';
const OUTAGE_RETRY_SECONDS = 2;

const STATUS_OF: Record<RefusalReason, number> = {
  unauthorised: 401,
  forbidden: 403,
  'not-found': 404,
  'too-slow': 408,
  'wrong-state': 409,
  'too-large': 413,
  'out-of-range': 416,
  'key-reused': 422,
  'too-many': 429,
  unavailable: 503,
};

const UNREADABLE: Partial<Record<string, ProblemDocument>> = {
  ERR_HTTP_REQUEST_TIMEOUT: problemOf(408, 'the headers did not arrive in time'),
  HPE_HEADER_OVERFLOW: problemOf(431, `the address and the headers exceed ${formatBytes(maxHeaderSize)}`),
};

export function databaseDown(): Refusal {
  return new Refusal('unavailable', { message: DATABASE_DOWN });
}

function problemOf(status: number, detail: string, errors?: readonly Problem[]): ProblemDocument {
  return {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? 'Error',
    status,
    detail,
    errors: errors?.slice(),
  };
}

/**
 * A failure may quote the service's settings. A refusal quotes only the request, and to hide the service's secrets
 * there would tell a client when it has guessed one.
 */
function discreet(text: string, status: number, { headers }: FastifyRequest): string {
  if (status >= 500) return withoutSecrets(text);
  const [own] = /\S{16,}/.exec(headers.authorization ?? '') ?? [];
  return own ? text.replaceAll(own, HIDDEN) : text;
}

export function sendProblem(
  reply: FastifyReply,
  status: number,
  detail: string,
  errors?: readonly Problem[],
) {
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', OUTAGE_RETRY_SECONDS);
  const text = JSON.stringify(problemOf(status, detail, errors), (_key, value: unknown) =>
    typeof value === 'string' ? discreet(value, status, reply.request) : value,
  );
  return reply.code(status).type(PROBLEM_TYPE).send(text);
}

/** For a request that Node could not read, and so has no reply. */
export function answerUnreadable({ code }: ConnectionError, socket: Socket): void {
  const problem = UNREADABLE[code] ?? problemOf(400, 'the request is not valid HTTP');
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    `content-type: ${PROBLEM_TYPE}`,
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
  ];
  // It must not land in the middle of another answer. Node's own handler looks at the same field.
  const { _httpMessage: underWay } = socket as { _httpMessage?: ServerResponse | null };
  if (socket.writable && !underWay?.headersSent) socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  socket.destroy();
}

export async function answerError(error: FastifyError, request: FastifyRequest, reply: FastifyReply) {
  if (error instanceof InputError) return sendProblem(reply, 400, error.message, error.problems);
  if (error instanceof Refusal) {
    if (error.retryAfterSeconds !== undefined) reply.header('retry-after', error.retryAfterSeconds);
    return sendProblem(reply, STATUS_OF[error.reason], error.message, [error.problem]);
  }
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return sendProblem(reply, 413, `the body exceeds ${formatBytes(BODY_LIMIT)}; files go to /v1/files`);
  }
  if (error.statusCode !== undefined && error.statusCode < 500) {
    return sendProblem(reply, error.statusCode, error.message);
  }
  if (request.raw.errored === error) return sendProblem(reply, 400, 'the body was cut short');

  const { platform } = request.server;
  platform.trouble(`${request.method} ${request.routeOptions.url ?? ''} failed: ${error.message}`);
  if (error instanceof DamagedBlobError) return sendProblem(reply, 500, error.message);
  if (error instanceof StorageError) return sendProblem(reply, isFull(error) ? 507 : 503, error.message);
  if (isFull(error)) return sendProblem(reply, 507, "the service's disk is full");
  if (mayPass(error) || !(await isReachable(platform))) return sendProblem(reply, 503, DATABASE_DOWN);
  return sendProblem(reply, 500, "the request failed; the service's log has the cause");
}

export function answerUnknownRoute({ method, url }: FastifyRequest, reply: FastifyReply) {
  const [path = ''] = url.split('?');
  return sendProblem(
    reply,
    404,
    `there is no route ${method} ${printable(path)}; /docs lists those that exist`,
  );
}
