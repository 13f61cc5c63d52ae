import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { workspace } from '../support/command.js';
import { denseSolve } from '../support/dense.js';
import { largestDifference } from '../support/devices.js';
import { gridMatrix } from '../support/matrix-files.js';

it('runs the example, and writes its solution', async () => {
  const { ergodic, at } = workspace();
  const example = fileURLToPath(new URL('../../examples/convection-diffusion.yaml', import.meta.url));
  const { status, stderr, json } = await ergodic([
    'run',
    example,
    '--device',
    'cpu',
    '--out',
    'out',
    '--json',
  ]);
  expect(status, stderr).toBe(0);
  expect(json().files.map(({ name }) => name)).toEqual(['solution.mtx']);

  const A = gridMatrix(12, { drift: 0.5 });
  const expected = denseSolve(
    A,
    A.map(() => 1),
  );
  const x = readFileSync(at('out', 'solution.mtx'), 'utf8').trim().split('\n').slice(2).map(Number);
  expect(largestDifference(x, expected)).toBeLessThan(1e-8);
  expect(json().result.solutionNorm).toBeCloseTo(Math.hypot(...expected), 7);
});
