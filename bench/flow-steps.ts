/** What the benchmarks of flows share: the way to a developed flow, and the timing of its steps. */
import type { PhaseTiming } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import type { Peaks, Stepper, StepReport } from '../src/fem/flow/stepper.js';
import { type Bench, besideCopy, type Figure, totalOf } from './benchmark.js';

const [SETTLING_STEPS, TIMED_STEPS] = [10, 20];

/** All that comes before the linear solves of a step. */
const PREPARATION = ['assembly', 'preconditioner set-up'];

/** The steady iteration gets there far sooner than thousands of time steps would. */
export async function converge(stepper: Stepper<StepReport>): Promise<void> {
  let peaks = await stepper.start();
  for (let step = 1, converged = false; !converged; step++) {
    ({ converged, peaks } = await stepper.advance(step, peaks));
  }
}

/** Compiling does not count. */
export async function timedStart<T>(
  device: Device,
  title: string,
  start: () => Promise<T>,
): Promise<[T, Figure]> {
  device.timings.reset();
  const started = await device.phase('start', start);
  const phases = device.timings.totals().filter(({ phase }) => phase !== 'compile');
  const { seconds } = totalOf(phases);
  return [started, { name: `${title}, start`, seconds, note: 'mesh, pattern and hierarchies' }];
}

const perStep = (phases: readonly PhaseTiming[]) => totalOf(phases, TIMED_STEPS);

function meanIterations(reports: readonly StepReport[]): string {
  const totals = new Map<string, number>();
  for (const { linearIterations = 0, solved = [], moved } of reports) {
    const all = [
      { name: 'flow', iterations: linearIterations },
      ...solved,
      { name: 'mesh', iterations: moved?.iterations ?? 0 },
    ];
    for (const { name, iterations = 0 } of all) totals.set(name, (totals.get(name) ?? 0) + iterations);
  }
  const counts = [...totals].flatMap(([name, total]) =>
    total > 0 ? `${name} ${total / reports.length}` : [],
  );
  return `iterations: ${counts.join(', ')}`;
}

export async function timeSteps(
  bench: Bench,
  stepper: Stepper<StepReport>,
  { title, peaks, memory }: { title: string; peaks: Peaks; memory: string },
): Promise<Figure[]> {
  const { device } = bench;
  for (let step = 1; step <= SETTLING_STEPS; step++) await stepper.advance(step, peaks);

  const reports: StepReport[] = [];
  device.timings.reset();
  await device.phase('the rest', async () => {
    for (let step = 1; step <= TIMED_STEPS; step++)
      reports.push(await stepper.advance(SETTLING_STEPS + step, peaks));
  });
  const phases = device.timings.totals();
  const preparation = phases.filter(({ phase }) => PREPARATION.includes(phase));
  const parts = bench.onlyHeadlines ? [] : phases;
  return [
    {
      ...besideCopy(`${title}, step`, perStep(phases), bench),
      note: `${meanIterations(reports)}; ${memory}`,
    },
    besideCopy(`${title}, step: assembly and set-up`, perStep(preparation), bench),
    ...parts.map((timing) => besideCopy(`${title}, step: ${timing.phase}`, perStep([timing]), bench)),
  ];
}
