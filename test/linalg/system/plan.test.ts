import { expect, it } from 'vitest';
import { traitsOf } from '../../../src/linalg/host/traits.js';
import { plan } from '../../../src/linalg/system/plan.js';
import { hostMatrix } from '../../support/sparse.js';

function tridiagonal(rows: number, stencil: number[]) {
  const row = (i: number) =>
    stencil.map((value, k) => [i + k - 1, value]).filter(([j]) => j >= 0 && j < rows);
  return hostMatrix(Array.from({ length: rows }, (_, i) => row(i)));
}

it.each([
  ['diffusion', 3000, [-1, 2, -1], {}, 'cg amg'],
  ['diffusion of the other sign', 3000, [1, -2, 1], {}, 'cg amg'],
  ['little diffusion', 100, [-1, 2, -1], {}, 'cg ilu0'],
  ['a mass matrix', 3000, [1, 4, 1], {}, 'cg jacobi'],
  ['weak convection', 3000, [-1.02, 2, -0.98], {}, 'bicgstab amg'],
  ['strong convection', 3000, [-3, 2, 1], {}, 'bicgstab ilu0'],
  ['little convection', 100, [-3, 2, 1], {}, 'gmres ilu0'],
  ['waves', 3000, [-1, 0.5, -1], {}, 'gmres ilu1'],
  ['a zero diagonal', 3000, [-1, 0, 2], {}, 'gmres ilu1'],
  ['diffusion, with the solver named', 3000, [-1, 2, -1], { solver: 'qmr' }, 'qmr amg'],
  ['diffusion, with the preconditioner named', 3000, [-1, 2, -1], { preconditioner: 'none' }, 'cg none'],
])('for %s, auto starts with the right method', (_, rows, stencil, named, expected) => {
  const request = { solver: 'auto', preconditioner: 'auto', maxIterations: 1000, ...named };
  const attempts = plan(request, traitsOf(tridiagonal(rows, stencil)), rows);
  expect(`${attempts[0].solver} ${attempts[0].preconditioner}`).toBe(expected);
  for (const attempt of attempts) expect(attempt).toMatchObject(named);
});
