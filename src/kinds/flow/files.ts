/** What `cfd.flow` writes: a VTU file and pictures for each saved step, and at the end a PVD file for ParaView. */
import { Readable } from 'node:stream';
import { type Field, readFields } from '../../fem/flow/fields.js';
import { fieldPicture } from '../../fem/formats/picture.js';
import { pvdFile } from '../../fem/formats/pvd.js';
import { vtuFile } from '../../fem/formats/vtu.js';
import type { Mesh } from '../../fem/mesh/mesh.js';
import type { OutputFile } from '../kind.js';
import type { FlowSpec } from './spec.js';
import { stepsOf } from './time.js';

/** The fields that have a picture, and how its name begins. */
const PICTURES = { velocity: 'flow', pressure: 'pressure', temperature: 'temperature' };

/** The fields at one moment. They are read from the device once, when they are first needed. */
export class Snapshot {
  private reading: Promise<{ mesh: Mesh; values: Map<string, Float64Array> }> | undefined;

  constructor(
    private readonly given: Mesh,
    readonly fields: readonly Field[],
  ) {}

  /** With the mesh where it has moved to. */
  read() {
    return (this.reading ??= readFields(this.fields).then((values) => {
      const { given } = this;
      const points = values.get('displacement')?.map((shift, at) => shift + (given.points[at] ?? NaN));
      return { mesh: { ...given, points: points ?? given.points }, values };
    }));
  }

  vtu(name: string): OutputFile {
    async function* content(snapshot: Snapshot) {
      const { mesh, values } = await snapshot.read();
      yield* vtuFile(
        mesh,
        Array.from(values, ([name, values]) => ({ name, values })),
      );
    }
    return { name, role: 'output', content: content(this) };
  }

  pictures(suffix: string): OutputFile[] {
    async function* content(snapshot: Snapshot, field: string) {
      const { mesh, values } = await snapshot.read();
      yield await fieldPicture(mesh, field, values.get(field) as Float64Array);
    }
    return Object.entries(PICTURES)
      .filter(([field]) => this.fields.some(({ name }) => name === field))
      .map(([field, stem]) => ({
        name: `${stem}${suffix}.png`,
        role: 'output',
        content: content(this, field),
      }));
  }
}

export const isSaved = ({ saveEvery = Infinity }: FlowSpec, step: number) => step % saveEvery === 0;

/** The steps up to `last` that are saved. */
function savedSteps({ saveEvery = Infinity }: FlowSpec, last: number): number[] {
  const earlier = Array.from({ length: Math.floor((last - 1) / saveEvery) }, (_, k) => (k + 1) * saveEvery);
  return [...earlier, last];
}

export function flowFiles(
  spec: FlowSpec,
  snapshot: Snapshot,
  {
    step,
    isLast,
    timeOf,
  }: { step: number; isLast: boolean; timeOf: (saved: number, frame: number) => number },
): OutputFile[] {
  if (!isLast && !isSaved(spec, step)) return [];

  // A steady run cannot know which step will be its last, so that file has no number.
  const isAnswer = (saved: number) => spec.time === 'steady' && isLast && saved === step;
  const numbered = (saved: number) => String(saved).padStart(String(stepsOf(spec)).length, '0');
  const suffixOf = (saved: number) => (isAnswer(saved) ? '' : `-${numbered(saved)}`);

  const files = [snapshot.vtu(`flow${suffixOf(step)}.vtu`), ...snapshot.pictures(suffixOf(step))];
  if (!isLast) return files;
  const frames = savedSteps(spec, step).map((saved, frame) => ({
    time: timeOf(saved, frame),
    file: `flow${suffixOf(saved)}.vtu`,
  }));
  return [...files, { name: 'flow.pvd', role: 'output', content: Readable.from([pvdFile(frames)]) }];
}
