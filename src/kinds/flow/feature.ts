/**
 * A feature of `cfd.flow` is what one part of its spec asks for. The part's fields are spread into the schema in
 * spec.ts, and the feature is listed in features.ts.
 */
import type { Part } from '../../fem/flow/conditions.js';
import { Given } from '../../fem/flow/given.js';
import type { TermMaker } from '../../fem/flow/model.js';
import type { MeshSize } from '../../fem/mesh/mesh.js';
import type { FoldedMesh } from '../../fem/mesh/periodic.js';
import { parseFormula } from '../../formula/parse.js';
import type { Problem } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import type { Written } from '../mesh/fields.js';
import type { FlowSpec } from './spec.js';

/** Where a job's boundaries are. */
export interface Site {
  /** The problem's. */
  mesh: FoldedMesh;
  /** For each of its facets, an index into `spec.boundaries`, or −1. */
  owners: Int32Array;
  boundaryCalled(name: string): Part | undefined;
}

export interface Feature {
  /** Fills in the defaults that depend on other fields. */
  complete?(spec: FlowSpec): FlowSpec;
  check?(spec: FlowSpec): Problem[];
  /** The fields that must have an item for each axis. */
  vectors?(spec: FlowSpec): [field: string, vector: readonly unknown[] | undefined][];
  /** On the device. `entries` are those of the mesh's pattern. */
  bytes?(spec: FlowSpec, size: MeshSize & { entries: number }): number;
  term?(spec: FlowSpec, site: Site): TermMaker | undefined;
}

export const given = (field: string, written: Written): Given => new Given(field, parseFormula(written));
export const givenVector = (field: string, parts: readonly Written[]) =>
  parts.map((part, axis) => given(`${field}.${axis}`, part));

/** Names become the keys of the result, where `__proto__` would not survive being stored. */
export function checkNames(
  names: readonly (string | number | undefined)[],
  fieldOf: (index: number) => string,
): Problem[] {
  const keys = names.map((name) => name?.toString());
  return keys.flatMap((key, index) => {
    if (key === undefined) return [];
    const field = fieldOf(index);
    if (key === '__proto__') return { field, message: 'cannot be "__proto__"' };
    return keys.indexOf(key) < index ? { field, message: `an earlier one is called ${quoted(key)} too` } : [];
  });
}
