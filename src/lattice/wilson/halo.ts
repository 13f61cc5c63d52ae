/** A hop uses only the projection of a neighbour's spinor, so that is what is sent: half the bytes, and the same bits. */
import { fieldOf } from '../../compute/field.js';
import { type Arguments, reads, real } from '../../compute/kernel.js';
import { uint } from '../../compute/language/index.js';
import { haloKind, type Halos } from '../quarks/halo.js';
import { ColourVector } from '../su3.js';
import { inColumn } from './columns.js';
import { eachSpin, type HalfSpinor, SPINOR_REALS, spinorField } from './spinor.js';

export const halfSpinorField = fieldOf<HalfSpinor>({
  reals: SPINOR_REALS / 2,
  fromReals: (values) => eachSpin((spin) => ColourVector.fromReals(values, spin)),
  toReals: (half) => half.flatMap((vector) => vector.reals),
});

const parameters = {
  source: reads(spinorField),
  /** The sign of γ_μ in the projector for a step ahead. A step back has the other. */
  gammaSign: real('single'),
};

export const projectedHalo = haloKind({
  name: 'packHalfSpinors',
  format: halfSpinorField,
  parameters,
  realsRead: SPINOR_REALS,
  item({ geometry, y, face, column }, { source, gammaSign }) {
    const sign = (face.ahead ? gammaSign : gammaSign.neg()).to(source.precision);
    return source.at(inColumn(geometry, column, y.index)).project(uint(face.mu), sign);
  },
});

export type SpinorHalos = Halos<Arguments<typeof parameters>>;
