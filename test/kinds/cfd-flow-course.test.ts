/** The step that adapts, averages, lines, and the start from an earlier job. */
import { describe, expect, it } from 'vitest';
import { boxMesh } from '../../src/fem/mesh/box.js';
import { parseJob } from '../../src/kinds/job.js';
import { plainVtu } from '../fem/formats/plain-vtu.js';
import { largestDifference, onNativeBackends } from '../support/devices.js';
import { arraysOfVtu, box, cavity, lastVtu, relativeError, runFlow } from '../support/flows.js';
import { MemorySink, run, runStepByStep, runWithInterruptions } from '../support/jobs.js';
import { isThorough } from '../support/thorough.js';

const job = (spec) => ({ kind: 'cfd.flow', spec });

/** A uniform flow between slip walls, which linear elements hold exactly. Its pressure at x = 0 is the acceleration. */
const plug = (speed: string, rest = {}) => ({
  mesh: box([10, 3]),
  fluid: { viscosity: 0.01 },
  boundaries: [
    { group: 'xmin', velocity: [speed, 0] },
    { group: 'xmax', type: 'outlet' },
    { where: '1', type: 'slip' },
  ],
  initial: { velocity: [speed, 0] },
  probes: [[0, 0.5]],
  solver: { tolerance: 1e-10 },
  ...rest,
});

describe('the spec of cfd.flow', () => {
  it.each([
    [{ time: { end: 1 } }, 'spec.time.step: is required, unless "cfl"'],
    [{ time: { step: 0.1, end: 1, maxStep: 1 } }, 'spec.time.maxStep: is only for a step that adapts'],
    [{ time: { cfl: 1, end: 1, maxStep: 1e-9 } }, 'spec.time.maxStep: gives more steps than'],
    [{ average: {} }, 'spec.average: is only for a run in time'],
    [{ time: { step: 0.1, end: 1 }, average: { from: 1 } }, 'spec.average.from: must be before'],
    [{ lines: [{ from: [0, 0], to: [1, 1, 1] }] }, 'spec.lines.0.to: must have 2 items'],
    [{ lines: [{ name: '../a', from: [0, 0], to: [1, 1] }] }, 'spec.lines.0.name'],
  ])('refuses %j', (change, message) => {
    expect(() => parseJob(job(plug('1', change)))).toThrow(message);
  });
});

await onNativeBackends('cfd.flow', (device) => {
  it('keeps the CFL number at its target, with a formula that is exact for a parabola in time', async () => {
    const { sink, result } = await runFlow(
      device,
      plug('1 + t^2', { time: { cfl: 0.8, end: 2, maxStep: 1 } }),
    );
    const { time, timeStep, cfl, 'probe.0.pressure': pressure } = sink.series;
    expect([result.time, time.values.at(-1), result.steps]).toEqual([2, 2, time.values.length]);
    time.values.forEach((t, step) => {
      expect(cfl.values[step]).toBeCloseTo(10 * (1 + t * t) * timeStep.values[step], 5);
      if (step > 0) expect(pressure.values[step]).toBeCloseTo(2 * t, 7);
      if (step > 10 && t < 1.7) expect(Math.abs(cfl.values[step] / 0.8 - 1)).toBeLessThan(0.1);
    });
  });

  it.each([
    ['with steps that adapt', plug('1', { time: { cfl: 0.5, end: 1, maxStep: 1 } })],
    ['when it is steady', cavity([10, 10], 0.02)],
  ])('expects about as many steps as it takes, %s', async (_, spec) => {
    const [sink, expected] = [new MemorySink(), []];
    sink.stepped = async (_step, _observables, total?: number) => void expected.push(total);
    const { steps } = (await run(device, job(spec), { sink })).result;
    expect(sink.total).toBeGreaterThan(10 * steps);
    expect(expected.at(-1)).toBe(steps);
    expected.slice(0, -1).forEach((total, done) => expect(total).toBeGreaterThan(done + 1));
    for (const total of expected.slice(steps / 2)) expect(Math.abs(total / steps - 1)).toBeLessThan(0.25);
  });

  it('says when the steps that adapt cannot reach the end', async () => {
    const spec = plug('1', { time: { cfl: 0.1, end: 1, maxStep: 1, stepLimit: 3 } });
    await expect(runFlow(device, spec)).rejects.toThrow(/^step 3: the time step is 0.01.* raise time.cfl/);
  });

  it('averages fields and observables over time', async () => {
    const spec = plug('2 + sin(2*pi*t)', { time: { step: 0.05, end: 1.5 }, average: { from: 0.5 } });
    const outcome = await runFlow(device, spec);
    const { mean, rms, duration } = outcome.result.averages['probe.0.velocity.x'];
    expect(largestDifference([mean, rms, duration], [2, Math.SQRT1_2, 1])).toBeLessThan(1e-9);
    const { velocityMean, velocityRms } = arraysOfVtu(lastVtu(outcome));
    const uniform = (value: number) => velocityMean.map((_, at) => (at % 3 === 0 ? value : 0));
    expect(largestDifference(velocityMean, uniform(2))).toBeLessThan(1e-8);
    expect(largestDifference(velocityRms, uniform(Math.SQRT1_2))).toBeLessThan(1e-8);
  });

  it('samples a line, with holes where it leaves the mesh', async () => {
    const lines = [{ from: [0.5, 0], to: [1.25, 0], points: 4 }];
    const { result, sink } = await runFlow(device, plug('1 + 3*t', { time: { step: 0.1, end: 0.2 }, lines }));
    const { distance, pressure } = result.lines.line0;
    expect([distance, pressure[3]]).toEqual([[0, 0.25, 0.5, 0.75], null]);
    expect(largestDifference(pressure.slice(0, 3), [1.5, 0.75, 0])).toBeLessThan(1e-8);
    const rows = sink.files.get('line-line0.csv').toString().trim().split('\n');
    expect([rows[0], rows[4]]).toEqual(['distance,x,y,velocity.x,velocity.y,pressure', '0.75,1.25,0,,,']);
    const astray = plug('1', { lines: [{ from: [2, 2], to: [3, 3] }] });
    await expect(runFlow(device, astray)).rejects.toThrow('spec.lines.0: has no point in the mesh');
  });

  it.each(isThorough ? [runStepByStep, runWithInterruptions] : [runStepByStep])(
    'repeats all that bit for bit: %o',
    async (runInPieces) => {
      const spec = cavity([6, 6], 0.01, {
        time: { cfl: 1, end: 1, maxStep: 0.5 },
        average: { from: 0.3 },
        probes: [[0.4, 0.7]],
        lines: [{ from: [0, 0], to: [1, 1], points: 5 }],
        saveEvery: 3,
      });
      const [whole, pieced] = [await run(device, job(spec)), await runInPieces(device, job(spec))];
      expect(pieced.sink.series).toEqual(whole.sink.series);
      expect(pieced.sink.files).toEqual(whole.sink.files);
      expect(pieced.result).toEqual(whole.result);
      expect(whole.sink.files.get('flow.pvd').toString()).toContain(
        `timestep="${whole.sink.series.time.values[2]}"`,
      );
    },
  );

  describe('from an earlier job', () => {
    const startFrom = (file: Buffer, spec) =>
      runFlow(device, { ...spec, initial: { file: 'old.vtu' } }, { files: new Map([['old.vtu', file]]) });

    it('has nothing left to do on the same mesh, and goes on from where it was on another', async () => {
      const probes = [[0.5, 0.5]];
      const earlier = await runFlow(device, cavity([10, 10], 0.02, { probes }));
      expect((await startFrom(lastVtu(earlier), cavity([10, 10], 0.02))).result.steps).toBe(1);

      const warm = await startFrom(
        lastVtu(earlier),
        cavity([14, 14], 0.02, { probes, time: { step: 0.01, end: 0.01 } }),
      );
      const [before, after] = [earlier, warm].map(({ result }) => result.probes[0].velocity[0]);
      expect(relativeError(after, before)).toBeLessThan(0.1);
      expect(warm.sink.messages).toEqual(['info: spec.initial.file gave velocity, pressure']);
    });

    const fileOf = (mesh, fields) => {
      const made = boxMesh(mesh.box);
      const filled = Object.entries(fields).map(([name, value]) => [
        name,
        Array(made.points.length).fill(value),
      ]);
      return plainVtu(made, Object.fromEntries(filled), { format: 'ascii' });
    };

    it('warns of nodes and fields that the file lacks', async () => {
      const { sink } = await startFrom(fileOf(box([4, 4], { max: [0.5, 1] }), { velocity: 0 }), plug('1'));
      expect(sink.messages.join()).toMatch(/does not reach 16 of 44 nodes.*lacks pressure/);
    });

    it.each([
      [Buffer.from('$MeshFormat'), 'old.vtu is not a VTK unstructured grid'],
      [fileOf(box([2, 2, 2]), { velocity: 1 }), "is in 3D, and the job's mesh in 2D"],
      [fileOf(box([2, 2], { min: [5, 5], max: [6, 6] }), { velocity: 1 }), 'covers no node of the mesh'],
      [fileOf(box([2, 2]), { U: 1 }), 'has none of the fields velocity, pressure at its nodes: it has "U"'],
      [fileOf(box([2, 2]), { velocity: NaN }), 'old.vtu: the array "velocity": it is NaN at node 0'],
    ])('refuses a file that does not suit: case %#', async (file, message) => {
      await expect(startFrom(file, plug('1'))).rejects.toThrow(`spec.initial.file: ${message}`);
    });
  });
});
