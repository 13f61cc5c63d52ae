/** Every error is answered with a problem document (RFC 9457). `errors` names each field and its cause. */
import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { formatBytes } from '../src/compute/description.js';
import { InputError, type Problem } from '../src/io/input-error.js';
import { printable } from '../src/io/quoted.js';
import { StorageError } from '../src/platform/blobs/blob-store.js';
import { DamagedBlobError } from '../src/platform/blobs/blob-source.js';
import { Refusal, type RefusalReason } from '../src/platform/errors.js';
import type { ProblemDocument } from '../src/platform/resources.js';
import { withoutSecrets } from '../src/platform/secrets.js';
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

export function databaseDown(): Refusal {
  return new Refusal('unavailable', { message: DATABASE_DOWN });
}

export function sendProblem(
  reply: FastifyReply,
  status: number,
  detail: string,
  errors?: readonly Problem[],
) {
  const title = STATUS_CODES[status] ?? 'Error';
  const problem: ProblemDocument = { type: 'about:blank', title, status, detail, errors: errors?.slice() };
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', OUTAGE_RETRY_SECONDS);
  const text = JSON.stringify(problem, (_key, value: unknown) =>
    typeof value === 'string' ? withoutSecrets(value) : value,
  );
  return reply.code(status).type(PROBLEM_TYPE).send(text);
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
