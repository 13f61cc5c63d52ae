/**
 * Reading requests. They are judged by the validator that judges job files, so the messages are the same.
 * Fastify's own would turn a null into 0, and drop a misspelt key.
 */
import type { FastifyReply, FastifyRequest, FastifySchemaCompiler } from 'fastify';
import Type, { type TObject, type TProperties } from 'typebox';
import { InputError } from '../src/io/input-error.js';
import { messageOf } from '../src/io/message-of.js';
import { PRINTABLE } from '../src/kinds/job.js';
import { KINDS } from '../src/kinds/registry.js';
import { validated } from '../src/kinds/validation.js';
import { jobStateSchema } from '../src/platform/resources.js';
import { BODY_LIMIT } from './limits.js';

const LONGEST_PAGE = 1000;

/** The most that will be held of the request's body. A route that `consumes` something else streams it. */
export function jsonBodyBytes({ headers, routeOptions }: FastifyRequest): number {
  if (routeOptions.schema?.consumes) return 0;
  const declared = headers['transfer-encoding'] ? Infinity : Number(headers['content-length'] ?? 0);
  return Math.min(declared, BODY_LIMIT);
}

/** A hook for routes whose body may be left out. */
export function emptyByDefault(request: FastifyRequest, _reply: FastifyReply, done: () => void): void {
  if (request.method === 'POST') request.body ??= {};
  done();
}

/** Whatever its content type says, since `curl -d` calls everything a form. An empty body is no body. */
export function parseJsonBody(
  _request: FastifyRequest,
  body: Buffer,
  done: (error: Error | null, value?: unknown) => void,
): void {
  let value: unknown;
  try {
    // The decoder drops a byte-order mark.
    const text = new TextDecoder('utf-8', { fatal: true }).decode(body);
    if (text.trim() !== '') value = JSON.parse(text);
  } catch (error) {
    done(new InputError(`the body is not valid JSON: ${messageOf(error)}`));
    return;
  }
  done(null, value);
}

export const validatorOf: FastifySchemaCompiler<TObject> = ({ schema, httpPart }) => {
  return (data: Record<string, unknown>) => {
    try {
      return { value: validated(schema, httpPart === 'querystring' ? withIntegers(schema, data) : data) };
    } catch (error) {
      return { error: error as Error };
    }
  };
};

/** A route that changes something must not ignore a parameter such as `dryRun` that it does not take. */
export function refuseStrayQuery(
  request: FastifyRequest,
  _reply: FastifyReply,
  done: (error?: Error) => void,
): void {
  const [field] = Object.keys(request.query as object);
  const mayIgnore = ['GET', 'HEAD'].includes(request.method);
  if (field === undefined || mayIgnore || request.routeOptions.schema?.querystring) done();
  else done(new InputError([{ field, message: 'is not known, as this route takes no query parameters' }]));
}

/**
 * A hook for resuming and retrying. They ignore what else a body has, but work must not go on with its old number
 * of ranks because a new one was misspelt, or sent where it cannot be changed.
 */
export function refuseStrayRanks(message: string, known?: string) {
  return ({ body }: FastifyRequest, _reply: FastifyReply, done: (error?: Error) => void): void => {
    const field = Object.keys(body ?? {}).find((key) => key !== known && /rank/i.test(key));
    done(field === undefined ? undefined : new InputError([{ field, message }]));
  };
}

/** A query string holds only text. */
function withIntegers(schema: TObject, query: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(query).map(([name, value]) => {
    const isInteger = Type.IsInteger(schema.properties[name]) && /^-?\d+$/.test(String(value));
    return [name, isInteger ? Number(value) : value] as const;
  });
  return Object.fromEntries(entries);
}

/** For a body that its use case judges, and whose schema is given only to describe it. */
export const judgedLater: FastifySchemaCompiler<unknown> = () => () => true;

export const jobParams = Type.Object({ id: Type.String({ description: "The job's id." }) });

export const workFilters = {
  state: Type.Optional(jobStateSchema),
  kind: Type.Optional(Type.Enum(KINDS.map(({ name }) => name))),
  tag: Type.Optional(Type.String({ pattern: PRINTABLE })),
  name: Type.Optional(Type.String({ pattern: PRINTABLE, description: 'The whole name.' })),
  owner: Type.Optional(Type.String({ pattern: PRINTABLE, description: "A token's name." })),
};

export function pageQuery<Filters extends TProperties>(defaultLimit: number, filters: Filters) {
  const limit = Type.Integer({ minimum: 1, maximum: LONGEST_PAGE, default: defaultLimit });
  const cursor = Type.Optional(Type.String({ description: 'The `next` of the page before.' }));
  const query = Type.Object(
    { ...filters, limit: Type.Optional(limit), cursor },
    { additionalProperties: false },
  );
  // A handler always finds a limit, because of its default.
  return query as unknown as TObject<Filters & { limit: typeof limit; cursor: typeof cursor }>;
}
