/** The parts of a spec that the lattice kinds share. Their types describe a spec with its defaults filled in. */
import Type, { type TObjectOptions, type TProperties } from 'typebox';
import type { Extents } from '../lattice/extents.js';

/** An object that refuses unknown keys. */
export function closed<Properties extends TProperties>(properties: Properties, options: TObjectOptions = {}) {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

export const extentsSchema = Type.Unsafe<Extents>(
  Type.Array(Type.Integer({ minimum: 2, maximum: 1024, multipleOf: 2 }), {
    minItems: 4,
    maxItems: 4,
    description: 'Sites along x, y, z and t. Each must be even.',
  }),
);

export const configurationSchema = closed(
  {
    file: Type.String({ minLength: 1, description: 'A NERSC, ILDG, SciDAC, MILC or openQCD configuration.' }),
    lattice: Type.Optional(extentsSchema),
  },
  { description: 'A configuration file, with `lattice` where the file does not state its size.' },
);

export const wilsonQuarkFields = {
  action: Type.Optional(Type.Enum(['wilson'], { default: 'wilson', description: 'The quark action.' })),
  kappa: Type.Number({ exclusiveMinimum: 0, maximum: 1, description: 'The hopping parameter κ.' }),
  twistedMass: Type.Optional(Type.Number({ default: 0, description: 'μ in the term 2iκμγ5.' })),
  timeBoundary: Type.Optional(
    Type.Enum(['antiperiodic', 'periodic'], { default: 'antiperiodic', description: 'For this quark.' }),
  ),
};
