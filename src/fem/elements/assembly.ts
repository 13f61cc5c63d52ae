/**
 * From a weak form to its matrix or vector. One thread owns each entry, and gathers it from the cells around it in a
 * fixed order. A form gives several integrands at once, which share the work on the cell's geometry.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import {
  type Arguments,
  constant,
  integer,
  integers,
  kernel,
  type Parameters,
  type RealArray,
  reads,
  reals,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, Real, select, variable, when } from '../../compute/language/index.js';
import { placesOf } from '../../linalg/sparse/matrix.js';
import { unpacked } from './connectivity.js';
import { type DeviceMesh, readsCells } from './device-mesh.js';
import type { Integrand, Linear, Simplex } from './simplex.js';

interface Form<P extends Parameters> {
  name: string;
  parameters: P;
  /** Roughly, for one cell and one test function, by dimension. */
  flops: (dimension: number) => number;
}

/** The length of `result` says how many integrands the form has. */
export type Assembly<Args> = (mesh: DeviceMesh, result: RealArray, args: Args) => void;

const gathering = {
  result: writes(reals()),
  count: constant<number>(),
  mesh: readsCells(),
  starts: reads(integers()),
  couplings: reads(integers()),
  slots: integer(),
};

function gatheringOf(mesh: DeviceMesh, result: RealArray, count: number): Arguments<typeof gathering> {
  const { starts, couplings, pattern } = mesh;
  return { result, count, mesh, starts, couplings, slots: pattern.size.slots };
}

/** Runs `store` with the sums over one list of couplings, unless it is empty. */
function gather(
  list: Int,
  { count, mesh, starts, couplings, result }: Views<typeof gathering>,
  integrands: (cell: Simplex, ahead: Int) => readonly Integrand[],
  store: (sums: Real[]) => void,
): void {
  const range = { from: starts.at(list), below: starts.at(list.add(1)) };
  const sums = variable(Array.from({ length: count }, () => Real.of('double', 0)));
  forRange(range, (index) => {
    const coupling = unpacked(couplings.at(index));
    const cell = mesh.cell(coupling.cell, coupling.corner);
    const terms = integrands(cell, coupling.ahead);
    if (terms.length !== count) throw new RangeError(`a form gave ${terms.length} of ${count} integrands`);
    sums.update((before) => before.map((sum, k) => sum.add(cell.integrate(terms[k] as Integrand))));
  });
  when(range.from.lt(range.below), () => store(sums.get().map((sum) => sum.to(result.precision))));
}

/** The mesh and the lists are read once, and the result is written once. */
function bytesMoved(arrays: readonly DeviceArray[]): number {
  return arrays.reduce((bytes, array) => bytes + array.length * array.elementBytes, 0);
}

/** The result holds the matrices one after another, each with a value for every slot of the mesh's pattern. */
export function matrixAssembly<P extends Parameters>(
  form: Form<P> & { integrands: (cell: Simplex, trial: Linear, views: Views<P>) => readonly Integrand[] },
): Assembly<Arguments<P>> {
  const assemble = kernel({
    name: form.name,
    parameters: { gathered: struct(gathering), diagonal: reads(integers()), args: struct(form.parameters) },
    cost({ gathered: { mesh, result, starts, couplings } }) {
      const bytes = bytesMoved([result, starts, couplings, mesh.points, mesh.cells]);
      return {
        flops: (form.flops(mesh.dimension) * couplings.length) / starts.length,
        bytes: bytes / starts.length,
      };
    },
    body(list, { gathered, diagonal, args }) {
      const { result, slots } = gathered;
      const [one, zero] = [Real.of('double', 1), Real.of('double', 0)];
      const shapeFunction = (cell: Simplex, corner: Int) =>
        cell.interpolate(cell.nodes.map((_, k) => select(corner.eq(k), one, zero)));

      const slot = variable(list);
      when(list.ge(slots), () => slot.set(diagonal.at(list.sub(slots))));
      gather(
        list,
        gathered,
        (cell, ahead) => form.integrands(cell, shapeFunction(cell, ahead), args),
        (sums) => sums.forEach((sum, k) => result.set(slots.mul(k).add(slot.get()), sum)),
      );
    },
  });
  return (mesh, result, args) => {
    const gathered = gatheringOf(mesh, result, result.length / mesh.pattern.size.slots);
    mesh.device.launch(assemble, mesh.starts.length - 1, { gathered, diagonal: mesh.diagonal, args });
  };
}

/** The result holds the integrals of each node side by side. */
export function vectorAssembly<P extends Parameters>(
  form: Form<P> & { integrands: (cell: Simplex, views: Views<P>) => readonly Integrand[] },
): Assembly<Arguments<P>> {
  const assemble = kernel({
    name: form.name,
    parameters: { gathered: struct(gathering), args: struct(form.parameters) },
    cost({ gathered: { mesh, result } }) {
      const { dimension, points, cells, nodeCount } = mesh;
      const bytes = bytesMoved([result, points, cells, cells]);
      return { flops: (form.flops(dimension) * cells.length) / nodeCount, bytes: bytes / nodeCount };
    },
    body(node, { gathered, args }) {
      const { result, count, slots } = gathered;
      gather(
        slots.add(node),
        gathered,
        (cell) => form.integrands(cell, args),
        (sums) => placesOf(node, count).forEach((place, k) => result.set(place, sums[k] as Real)),
      );
    },
  });
  return (mesh, result, args) => {
    const gathered = gatheringOf(mesh, result, result.length / mesh.nodeCount);
    mesh.device.launch(assemble, mesh.nodeCount, { gathered, args });
  };
}
