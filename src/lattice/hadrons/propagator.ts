/** A quark propagator S(x) = Σ_y M⁻¹(x, y) source(y), held on the device in the form that contractions read. */
import { fieldOf } from '../../compute/field.js';
import { integer, kernel, type Parameter, reads, type RealArray, writes } from '../../compute/kernel.js';
import { Complex, type Index, type Int, uint } from '../../compute/language/index.js';
import type { GaugeField } from '../gauge/field.js';
import { EVEN, geometryParameter, ODD } from '../geometry.js';
import { COLOUR_VECTOR_BYTES, COLOURS, halfField, type QuarkField, type Spins } from './quark-field.js';

/** An item holds every spin of the sink, for one site and pair of colours. */
function sinkSpins(spins: number) {
  return fieldOf({
    reals: 2 * spins,
    fromReals: (reals) => Array.from({ length: spins }, (_, spin) => Complex.interleaved(reals, spin)),
    toReals: (entries) => entries.flatMap((entry) => entry.parts),
  });
}

function itemOf(volume: Index, place: Int, sinkColour: Index, sourceColour: Index): Int {
  return uint(sourceColour).mul(COLOURS).add(uint(sinkColour)).mul(uint(volume)).add(place);
}

function columnKernel(spins: Spins) {
  return kernel({
    name: 'storeColumn',
    parameters: {
      geometry: geometryParameter,
      stored: writes(sinkSpins(spins)),
      column: halfField(reads),
      parity: integer(),
      colour: integer(),
    },
    cost: () => ({ flops: 0, bytes: 2 * spins * COLOUR_VECTOR_BYTES }),
    body(item, { geometry, stored, column, parity, colour }) {
      const { place } = geometry.site(parity, item);
      const vectors = column.at(item);
      for (const a of [0, 1, 2] as const) {
        const entries = vectors.map((vector) => vector.entries[a]);
        stored.set(itemOf(geometry.volume, place, a, colour), entries);
      }
    },
  });
}

const STORE_COLUMN = { 1: columnKernel(1), 4: columnKernel(4) };

export class Propagator {
  /** One for each spin of the source, so that none is larger than the links. */
  readonly arrays: RealArray[];

  constructor(
    readonly gauge: GaugeField,
    readonly spins: Spins,
  ) {
    const items = COLOURS * COLOURS * gauge.geometry.volume;
    this.arrays = Array.from({ length: spins }, () =>
      sinkSpins(spins).allocate(gauge.device, 'double', items),
    );
  }

  setColumn(spin: number, colour: number, solution: QuarkField): void {
    const { device, geometry } = this.gauge;
    const stored = this.arrays[spin] as RealArray;
    for (const parity of [EVEN, ODD] as const) {
      const column = solution.half(parity);
      device.launch(STORE_COLUMN[this.spins], geometry.halfVolume, {
        geometry,
        stored,
        column,
        parity,
        colour,
      });
    }
  }
}

/** The block of S(x) between two colours, by the spin of the source and then that of the sink. */
export type PropagatorView = (place: Int, sinkColour: Index, sourceColour: Index) => Complex[][];

export function readsPropagator(spins: Spins): Parameter<Propagator, PropagatorView> {
  const [array, volume] = [reads(sinkSpins(spins)), integer()];
  return {
    variant: () => '',
    declare({ arrays, gauge }) {
      const columns = arrays.map((stored) => array.declare(stored));
      const sites = volume.declare(gauge.geometry.volume);
      return (place, a, b) => columns.map((column) => column.at(itemOf(sites, place, a, b)));
    },
    bind({ arrays, gauge }, bindings) {
      for (const stored of arrays) array.bind(stored, bindings);
      volume.bind(gauge.geometry.volume, bindings);
    },
  };
}

export function propagatorBytes(spins: Spins): number {
  return COLOURS * spins * spins * COLOUR_VECTOR_BYTES;
}
