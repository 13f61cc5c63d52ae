/** What `cfd.flow` writes for ParaView: a VTU file for each saved step, and at the end a PVD file that lists them. */
import { Readable } from 'node:stream';
import type { FlowModel } from '../fem/flow/model.js';
import { physicalPressure, type State } from '../fem/flow/state.js';
import { pvdFile } from '../fem/formats/pvd.js';
import { vtuFile } from '../fem/formats/vtu.js';
import { nodeCount } from '../fem/mesh/mesh.js';
import { type FlowSpec, stepsOf, timeAfter } from './cfd-flow-spec.js';
import type { OutputFile } from './kind.js';

async function* fieldsFile(
  { problem: { mesh }, units }: FlowModel,
  state: State,
): AsyncGenerator<Uint8Array> {
  const { dimension } = mesh;
  const values = await state.read();
  const velocity = new Float64Array(dimension * nodeCount(mesh));
  const pressure = new Float64Array(nodeCount(mesh));
  for (let node = 0; node < pressure.length; node++) {
    const first = (dimension + 1) * node;
    velocity.set(values.subarray(first, first + dimension), dimension * node);
    pressure[node] = physicalPressure(values[first + dimension] ?? NaN, units);
  }
  yield* vtuFile(mesh, [
    { name: 'velocity', values: velocity },
    { name: 'pressure', values: pressure },
  ]);
}

/** The steps up to `last` that are saved. */
function savedSteps({ saveEvery = Infinity }: FlowSpec, last: number): number[] {
  const earlier = Array.from({ length: Math.floor((last - 1) / saveEvery) }, (_, k) => (k + 1) * saveEvery);
  return [...earlier, last];
}

export function flowFiles(
  spec: FlowSpec,
  model: FlowModel,
  state: State,
  { step, isLast }: { step: number; isLast: boolean },
): OutputFile[] {
  if (!isLast && step % (spec.saveEvery ?? Infinity) !== 0) return [];

  // A steady run cannot know which step will be its last, so that file has no number.
  const isAnswer = (saved: number) => spec.time === 'steady' && isLast && saved === step;
  const numbered = (saved: number) => String(saved).padStart(String(stepsOf(spec)).length, '0');
  const nameOf = (saved: number) => (isAnswer(saved) ? 'flow.vtu' : `flow-${numbered(saved)}.vtu`);

  const fields: OutputFile = { name: nameOf(step), role: 'output', content: fieldsFile(model, state) };
  if (!isLast) return [fields];
  const frames = savedSteps(spec, step).map((saved) => ({
    time: timeAfter(spec, saved),
    file: nameOf(saved),
  }));
  return [fields, { name: 'flow.pvd', role: 'output', content: Readable.from([pvdFile(frames)]) }];
}
