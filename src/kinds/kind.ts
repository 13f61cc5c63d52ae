/** All that the platform knows of physics: what a job kind is, and what its simulation can do. */
import type { TSchema } from 'typebox';
import type { MemoryNeed } from '../compute/description.js';
import type { Device } from '../compute/device.js';
import type { ByteSource } from '../io/byte-source.js';
import type { Problem } from '../io/input-error.js';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

/** `file` is a stored file's id over REST, and a path on the command line. */
export interface FileReference {
  file: string;
}

/** A job's input files, by the dotted path of the field that names each (`spec.start`). */
export type Inputs = ReadonlyMap<string, ByteSource>;

export interface OutputFile {
  /** Unique within the job, and safe as a file name. */
  name: string;
  /** A `configuration` is a member of the job's ensemble. */
  role: 'configuration' | 'output';
  /** Reads from the device, so it must be consumed before the simulation advances. */
  content: AsyncIterable<Uint8Array>;
}

export interface StepOutput {
  observables: Readonly<Record<string, number>>;
  files: readonly OutputFile[];
  /** Where the most steps are far more than it will take: how many it now expects to take in all. Progress counts towards that. No chain has it. */
  expectedSteps?: number | undefined;
}

export type LogLevel = 'info' | 'warning' | 'error';

/** A simulation's whole state, in a form that any device can restore. */
export interface SavedState<Bytes> {
  /** Counters and small results. Every number must be finite. */
  values: JsonObject;
  /** The fields, streamed. */
  bytes: Bytes;
}

export interface Simulation {
  /** The most steps that it takes, where only an input file tells that. It is the same on resuming. No chain has it. */
  readonly steps?: number;
  /** What step 0 measures. Called once on a fresh start, and never on resuming, even from a checkpoint of step 0. */
  begin?(): Promise<StepOutput>;
  /** Takes step `step`, counted from 1. If it throws, the state is still that after the step before. */
  advance(step: number): Promise<StepOutput>;
  /** After `step` has failed: the files with which its user can look into the failure, and repeat it. */
  evidence?(step: number): OutputFile[];
  /** Whether it has ended before the last step that its spec allows, as an iteration does when it converges. */
  isFinished?(): boolean;
  save(): SavedState<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>;
  result(): JsonObject;
}

export interface SimulationContext {
  device: Device;
  seed: number;
  inputs: Inputs;
  /** What an earlier `save` gave, to go on from. */
  saved?: SavedState<ByteSource> | undefined;
  log: (level: LogLevel, message: string) => void;
}

/** A measurement that a spec asks for. */
export interface Measurement {
  name: string;
  /** Whether its observables are NAME.0, NAME.1 and so on, and not NAME alone. */
  isSeries: boolean;
  /** All that decides its values. Only measurements with equal parameters are averaged together. */
  parameters: JsonObject;
}

/** A part of an ensemble's key that ensembles can be found by. */
export interface KeyFilter {
  /** An SQL/JSON path into the key. */
  path: string;
  /** `number` takes a range, which any value at the path may meet, and `total` one for their sum. */
  type: 'text' | 'extents' | 'number' | 'total';
  description: string;
}

/** What only a Markov chain has. */
export interface ChainTraits<Spec> {
  /** The physics alone: chains with equal keys sample one distribution. */
  ensembleKey(spec: Spec): JsonObject;
  /** Its start and its algorithm. With the ensemble and the seed they decide every step, whatever the length. */
  course(spec: Spec): JsonObject;
  /** The steps that averages leave out. */
  thermalization(spec: Spec): number;
  /** The same chain, longer. */
  extend(spec: Spec, trajectories: number): Spec;
  /** Its trajectories, which are the steps after thermalisation. */
  length(spec: Spec): number;
  /** The names of all that it will measure. */
  observables(spec: Spec): string[];
  measurements(spec: Spec): Measurement[];
  /** Quantities that have a name, such as a coupling, each as a formula over the observables. */
  derived(spec: Spec): Record<string, string>;
  /** What formulas may use beside the observables. They depend on the physics alone. */
  constants(spec: Spec): Record<string, number>;
  /** The parameter at `path` gives a configuration the weight exp(parameter · factor · observable), if any does. */
  coupling(spec: Spec): { path: string; observable: string; factor: number } | undefined;
  /** By their names in a query. */
  readonly filters: Readonly<Record<string, KeyFilter>>;
  /** The least that a user would write as `spec` to get this key. */
  physics(key: JsonObject): JsonObject;
  /** A start's name, such as `hot`, or its file. */
  start(spec: Spec): string | FileReference;
  /** As a user would write it: a chain like this one that starts from `file`, which may be in its equilibrium. */
  startingFrom(spec: Spec, file: FileReference, inEquilibrium: boolean): JsonObject;
  /** Reads all of a configuration, and throws an InputError if it is corrupt or does not suit the spec. */
  verify(spec: Spec, configuration: ByteSource): Promise<void>;
}

/** A stored configuration that a survey is to measure. */
export interface SurveyTarget {
  chainId: string;
  step: number;
  file: string;
  /** The names of the measurements that it already has. */
  skip: string[];
}

/** What a kind has whose jobs can measure a stored ensemble, one configuration a step. */
export interface SurveyTraits<Spec> {
  /** Undefined for a job that measures something else. */
  ensembleId(spec: Spec): string | undefined;
  measurements(spec: Spec): Measurement[];
  /** Quantities that have a name, such as a coupling, each as a formula over the observables. */
  derived(spec: Spec): Record<string, string>;
  /** One of the observables that it measures on every configuration, unasked. */
  readonly basicObservable: string;
  /** The spec with its work filled in. `alreadyMeasured` counts the configurations that need none. */
  assign(spec: Spec, work: { key: JsonObject; targets: SurveyTarget[]; alreadyMeasured: number }): Spec;
  /** In the order of its steps. */
  targets(spec: Spec): SurveyTarget[];
}

export interface Kind<Spec = unknown> {
  readonly name: string;
  readonly summary: string;
  /** Of `spec`, with its descriptions and fixed defaults. */
  readonly schema: TSchema;
  /** A small `spec` that runs as it is, given its files. */
  readonly example: JsonObject;
  readonly chain?: ChainTraits<Spec>;
  readonly survey?: SurveyTraits<Spec>;
  /**
   * The file fields, by dotted path (`spec.particles`), that also accept `{ file: [parts] }`.
   * The command line finds such parts by their base name.
   */
  readonly multipartFields?: readonly string[];
  /** Fills in the defaults that depend on other fields. It changes nothing when applied again. */
  complete(spec: Spec): Spec;
  /** What is wrong with a spec that the schema accepts. */
  check(spec: Spec): Problem[];
  /** What is wrong with running it on so many ranks, which are more than one. A kind without this takes only one. */
  checkRanks?(spec: Spec, ranks: number): Problem[];
  /** The references inside `spec` themselves, not copies, by the dotted path of their field. */
  files(spec: Spec): Map<string, FileReference>;
  /** The most that it takes, which may be 0. Only a first figure if the simulation has `steps` of its own. */
  steps(spec: Spec): number;
  /** For one of so many ranks. Reads no more than the inputs' headers, and throws an InputError where they do not suit the spec. */
  memory(spec: Spec, inputs: Inputs, ranks: number): Promise<MemoryNeed>;
  start(spec: Spec, context: SimulationContext): Promise<Simulation>;
}
