/** The job document: its schema, its defaults, and its input files. */
import { randomInt } from 'node:crypto';
import Type from 'typebox';
import type { MemoryNeed } from '../compute/description.js';
import type { ByteSource } from '../io/byte-source.js';
import { blaming, InputError, type Problem } from '../io/input-error.js';
import { JOB_ID } from './job-output.js';
import type { FileReference, Inputs, JsonObject, Kind } from './kind.js';
import { KINDS, kindNamed } from './registry.js';
import { validated } from './validation.js';

/** A job that has passed `parseJob`: every default is filled in. */
export interface Job {
  kind: string;
  name?: string;
  tags: string[];
  seed: number;
  priority: number;
  checkpointEvery?: number;
  /** Absent for one. It is no part of what the job computes, and may change between attempts. */
  ranks?: number;
  /** The ids of jobs that must complete first. */
  after?: string[];
  spec: JsonObject;
}

export const PRIORITY_LIMIT = 1_000_000;
export const MOST_RANKS = 65_536;

/** PostgreSQL cannot store NUL or half a surrogate pair, and no label needs a control character. */
export const PRINTABLE = '^[^\\p{Cc}\\p{Cs}]*$';

export const COMMON_FIELDS = {
  name: Type.Optional(
    Type.String({ maxLength: 200, pattern: PRINTABLE, description: 'A label for people.' }),
  ),
  tags: Type.Optional(
    Type.Array(Type.String({ minLength: 1, maxLength: 100, pattern: PRINTABLE }), {
      maxItems: 100,
      default: [],
      description: 'Labels to find the job by.',
    }),
  ),
  seed: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: Number.MAX_SAFE_INTEGER,
      description: 'Fixes every random number. Drawn at random when absent.',
    }),
  ),
  priority: Type.Optional(
    Type.Integer({
      minimum: -PRIORITY_LIMIT,
      maximum: PRIORITY_LIMIT,
      default: 0,
      description: 'A higher priority runs first.',
    }),
  ),
  checkpointEvery: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: 2 ** 31 - 1,
      description:
        'Steps between checkpoints. When absent: with every saved configuration, and every 30 s, or more rarely where that would take over 5% of the time.',
    }),
  ),
  ranks: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: MOST_RANKS,
      description: 'The MPI processes, each with a device, over which the job is split. When absent: one.',
    }),
  ),
  after: Type.Optional(
    Type.Array(Type.String({ pattern: `^${JOB_ID}$` }), {
      maxItems: 1000,
      description:
        'The ids of jobs that must complete first. A file input `job:ID/NAME` waits for its job too. Only with the service.',
    }),
  ),
};

/** The schema of a whole job document of one kind. */
export function jobSchema(kind: Kind) {
  return Type.Object(
    { kind: Type.Literal(kind.name), ...COMMON_FIELDS, spec: kind.schema },
    { additionalProperties: false, title: kind.name, description: kind.summary },
  );
}

const jobSchemas = new Map(KINDS.map((kind) => [kind, jobSchema(kind)]));

/** Enough of the schema to find the kind, whose own schema then judges the rest. */
const envelopeSchema = Type.Object(
  { kind: Type.Enum(KINDS.map((kind) => kind.name)), ...COMMON_FIELDS, spec: Type.Unknown() },
  { additionalProperties: false },
);

type RankedKind = Omit<Kind, 'memory'> & {
  checkRanks?(spec: unknown, ranks: number): Problem[];
  memory(spec: unknown, inputs: Inputs, ranks: number): Promise<MemoryNeed>;
};

/** For a spec that is sound in itself. */
export function problemsOnRanks(kind: RankedKind, spec: JsonObject, ranks = 1): Problem[] {
  if (ranks === 1) return [];
  const refusal = { field: 'ranks', message: `must be 1, as a ${kind.name} job runs on one device` };
  return kind.checkRanks?.(spec, ranks) ?? [refusal];
}

/** Checks a job document and fills in its defaults, or throws an InputError that names each bad field. */
export function parseJob(document: unknown): Job {
  const kind = kindNamed(validated(envelopeSchema, document).kind);
  const job = validated(jobSchemas.get(kind) ?? jobSchema(kind), document) as Partial<Job>;
  const spec = kind.complete(job.spec) as JsonObject;
  const problems = kind.check(spec);
  if (problems.length === 0) problems.push(...problemsOnRanks(kind, spec, job.ranks));
  if (problems.length > 0) throw new InputError(problems);
  return { ...job, seed: job.seed ?? randomInt(2 ** 48 - 1), spec } as Job;
}

/** The job's file references by field. They are the objects inside the job, so a caller may rewrite them. */
export function filesOf(job: Job): Map<string, FileReference> {
  return kindNamed(job.kind).files(job.spec);
}

export async function openInputs(job: Job, open: (file: string) => Promise<ByteSource>): Promise<Inputs> {
  const inputs = new Map<string, ByteSource>();
  for (const [field, { file }] of filesOf(job)) {
    inputs.set(field, await blaming(`${field}.file`, () => open(file)));
  }
  return inputs;
}

/** For one rank. Also checks the inputs' headers against the spec, and throws an InputError where they disagree. */
export function memoryOf(job: Job, inputs: Inputs): Promise<MemoryNeed> {
  const kind: RankedKind = kindNamed(job.kind);
  return kind.memory(job.spec, inputs, job.ranks ?? 1);
}
