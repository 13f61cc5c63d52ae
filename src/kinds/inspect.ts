/** Recognises an input file of any kind, verifies it, and says what is in it. */
import type { ByteSource } from '../io/byte-source.js';
import { refuseCompressed } from '../io/compressed.js';
import { InputError } from '../io/input-error.js';
import { hasGadgetHeader } from '../nbody/formats/gadget-records.js';
import type { Hints, Inspection, Inspector } from './inspector.js';
import { configurationInspector } from './lattice/inspect.js';
import { matrixInspector } from './linear/inspect.js';
import { meshInspector } from './mesh/inspect.js';
import { particleInspector } from './nbody-inspect.js';

/** The first that recognises a file has it. Matrices need no banner, and tables of particles not even a size. */
const INSPECTORS: readonly Inspector[] = [
  configurationInspector,
  meshInspector,
  matrixInspector,
  particleInspector,
];

/** Reads the whole file, and throws an InputError if it is unknown or corrupt. */
export async function inspectFile(source: ByteSource, hints: Hints = {}): Promise<Inspection> {
  if (source.size === 0) throw new InputError(`${source.name} is empty`);
  // The first four words of a GADGET file can pass for the extents of an openQCD lattice.
  if (await hasGadgetHeader(source)) return particleInspector.inspect(source, hints);
  for (const inspector of INSPECTORS) {
    if (await inspector.recognises(source)) return inspector.inspect(source, hints);
  }
  await refuseCompressed(source);
  const kinds = INSPECTORS.map(({ description }) => description).join(', nor ');
  throw new InputError(`${source.name} is in no known format: it is not ${kinds}`);
}
