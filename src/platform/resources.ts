/**
 * The parts that all of the service's answers are made of. Each topic has a `resources.ts` of its own, whose
 * schemas give both the OpenAPI document and the client's types.
 */
import Type, { type Static, type TSchema } from 'typebox';
import type { JsonObject } from '../kinds/kind.js';

export function nullable<Schema extends TSchema>(schema: Schema, description?: string) {
  return Type.Union([schema, Type.Null()], description === undefined ? {} : { description });
}

export function anyObject(description: string) {
  return Type.Unsafe<JsonObject>({ type: 'object', additionalProperties: true, description });
}

export const time = Type.String({ format: 'date-time' });

export const owner = Type.String({ description: 'The name of the token that submitted it.' });

export function pageSchema<Item extends TSchema>(item: Item) {
  return Type.Object({
    items: Type.Array(item),
    next: nullable(Type.String(), 'The `cursor` of the next page, or null on the last.'),
  });
}
export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const jobStateSchema = Type.Enum(['queued', 'running', 'paused', 'completed', 'failed', 'cancelled']);
export type JobState = Static<typeof jobStateSchema>;

/** Whether nothing more will happen to a job unless it is retried or extended. */
export function hasEnded(state: JobState): boolean {
  return state === 'completed' || state === 'failed' || state === 'cancelled';
}

/** What lists of jobs and of campaigns can both be narrowed by. */
export interface WorkFilter {
  state?: JobState;
  kind?: string;
  tag?: string;
  name?: string;
  /** A token's name. */
  owner?: string;
}

export const kindSchema = Type.Object({
  name: Type.String(),
  summary: Type.String(),
  chain: Type.Boolean({ description: 'A Markov chain: it belongs to an ensemble, and can be extended.' }),
  schema: anyObject('The JSON Schema of `spec`.'),
  example: anyObject('A small `spec`.'),
});
export type KindResource = Static<typeof kindSchema>;

export const problemSchema = Type.Object(
  {
    type: Type.String(),
    title: Type.String(),
    status: Type.Integer(),
    detail: Type.String(),
    errors: Type.Optional(
      Type.Array(Type.Object({ field: Type.Optional(Type.String()), message: Type.String() })),
    ),
  },
  { title: 'Problem' },
);
export type ProblemDocument = Static<typeof problemSchema>;
