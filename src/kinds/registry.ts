import { InputError } from '../io/input-error.js';
import { cfdFlow } from './flow/flow.js';
import type { Kind } from './kind.js';
import { latticeHmc } from './lattice/hmc.js';
import { latticeMeasure } from './lattice/measure.js';
import { linearSolve } from './linear/solve.js';
import { nbodyAnalyse } from './nbody-analyse.js';
import { nbodyEvolve } from './nbody-evolve.js';
import { structureModes } from './structure/modes.js';
import { structureStatic } from './structure/static.js';

export const KINDS: readonly Kind[] = [
  latticeHmc,
  latticeMeasure,
  linearSolve,
  cfdFlow,
  structureStatic,
  structureModes,
  nbodyEvolve,
  nbodyAnalyse,
];

export function kindNamed(name: string): Kind {
  const kind = KINDS.find((candidate) => candidate.name === name);
  if (!kind) throw new InputError([{ field: 'kind', message: `this version has no kind ${name}` }]);
  return kind;
}
