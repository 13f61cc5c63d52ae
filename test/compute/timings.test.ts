import { expect, it } from 'vitest';
import { Timings } from '../../src/compute/timings.js';

it('charges each stretch between marks to the innermost phase, and holds few marks', () => {
  const held = new Set<{ time: number }>();
  let [time, most] = [0, 0];
  const timings = new Timings({
    mark() {
      const mark = { time };
      most = Math.max(most, held.add(mark).size);
      return mark;
    },
    secondsBetween: (from, to) => (held.has(from) && held.has(to) ? to.time - from.time : NaN),
    release: (mark) => void held.delete(mark),
  });

  timings.enter('outer');
  for (let turn = 0; turn < 1000; turn++) {
    time += 1;
    timings.enter('inner');
    time += 2;
    timings.leave();
  }
  timings.leave();
  time += 5;
  timings.enter('outer');
  timings.leave();

  expect(timings.totals()).toMatchObject([
    { phase: 'inner', seconds: 2000, calls: 1000 },
    { phase: 'outer', seconds: 1000, calls: 2 },
  ]);
  expect(most).toBeLessThan(100);
});
