/** Staggered quark fields: one colour vector on each site of a parity. */
import type { Device } from '../../compute/device.js';
import { fieldOf } from '../../compute/field.js';
import { integer, kernel, reads, writes } from '../../compute/kernel.js';
import { randomStream, type Stream } from '../../compute/random.js';
import type { Space, Vector } from '../../linalg/operator.js';
import { type Geometry, geometryParameter, type Parity } from '../geometry.js';
import { haloKind } from '../quarks/halo.js';
import { ColourVector } from '../su3.js';

export const COLOUR_REALS = 6;

export const colourField = fieldOf({
  reals: COLOUR_REALS,
  fromReals: (values) => ColourVector.fromReals(values, 0),
  toReals: (vector) => vector.reals,
});

export const colourHalo = haloKind({
  name: 'packColourVectors',
  format: colourField,
  /** The field begins at the site `first` of its array. */
  parameters: { source: reads(colourField), first: integer() },
  realsRead: COLOUR_REALS,
  item: ({ y }, { source, first }) => source.at(first.add(y.index)),
});

export function staggeredSpace(device: Device, geometry: Geometry): Space {
  return { device, length: colourField.lengthFor(device, geometry.halfVolume), numbers: 'complex' };
}

const drawNoise = kernel({
  name: 'staggeredNoise',
  parameters: {
    geometry: geometryParameter,
    field: writes(colourField),
    parity: integer(),
    random: randomStream(),
  },
  cost: ({ field }) => ({ flops: 0, bytes: COLOUR_REALS * field.elementBytes }),
  body(item, { geometry, field, parity, random }) {
    const normals = random.normals(geometry.site(parity, item).globalIndex, COLOUR_REALS);
    field.set(item, ColourVector.fromReals(normals, 0).scale(Math.SQRT1_2));
  },
});

/** Draws η from exp(−η†η). One stream serves both parities. */
export function setColourNoise(field: Vector, geometry: Geometry, parity: Parity, random: Stream): void {
  field.device.launch(drawNoise, geometry.halfVolume, { geometry, field, parity, random });
}
