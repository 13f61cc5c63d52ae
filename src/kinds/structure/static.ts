/** `structure.static`. Its one step finds the equilibrium. */
import { peakOf, type Site, valueAt } from '../../fem/elements/interpolation.js';
import { recoveredAtNodes } from '../../fem/elements/recovery.js';
import { separated } from '../../fem/elements/regions.js';
import { nodeCount } from '../../fem/mesh/mesh.js';
import { gather } from '../../fem/mesh/sorting.js';
import type { Body } from '../../fem/structure/body.js';
import { byFactorization, byMultigrid, ILL_CONDITIONED } from '../../fem/structure/equilibrium.js';
import { solveStatics, type StaticSolution } from '../../fem/structure/statics.js';
import { sampleStresses, STRESSES, vonMises } from '../../fem/structure/stress.js';
import type { Kind, SimulationContext } from '../kind.js';
import { meshFiles } from '../mesh/input.js';
import { refuse } from '../mesh/refusal.js';
import { oneStep } from '../one-step.js';
import { describeBody, memoryOfBody } from './body.js';
import { pictureOutput, vtuOutput } from './output.js';
import { completeBody } from './spec.js';
import { staticProblem } from './static-problem.js';
import { checkStatic, checkStaticDimension, staticSchema, type StaticSpec } from './static-spec.js';

const INACCURACY = { warned: 1e-3, refused: 0.05 };

const percent = (share: number) => `${Number((100 * share).toPrecision(2))}%`;

/** The balance alone would miss a body that bends under a moment, or under a small part of its load. */
function checkAccuracy(
  { imbalance, error }: StaticSolution,
  { solver }: StaticSpec,
  log: SimulationContext['log'],
): void {
  const finding =
    error > imbalance
      ? `rounding leaves the displacements in doubt by ${percent(error)}`
      : `the reactions miss the loads by ${percent(imbalance)}, and the results are no better`;
  const message = `${finding}: ${solver === 'amg' ? 'the tolerance is too loose, or ' : ''}${ILL_CONDITIONED}`;
  const worst = Math.max(imbalance, error);
  if (worst > INACCURACY.refused) refuse([{ message }]);
  if (worst > INACCURACY.warned) log('warning', message);
}

/** At the nodes of a mesh whose materials share none. */
function fieldsOf(body: Body, solved: Float64Array) {
  const mesh = separated(body.mesh, body.materialOf);
  const stress = recoveredAtNodes(mesh, sampleStresses(body, solved), mesh.isInner);
  return {
    mesh,
    displacement: gather(solved, mesh.dimension, mesh.originals),
    stress,
    vonMises: new Float64Array(nodeCount(mesh)).map((_, node) => vonMises(stress, STRESSES * node)),
  };
}
type Fields = ReturnType<typeof fieldsOf>;

function probe({ mesh, displacement, stress }: Fields, site: Site) {
  const σ = valueAt(mesh, stress, site);
  return { displacement: valueAt(mesh, displacement, site), stress: σ, vonMises: vonMises(σ) };
}

async function solve(spec: StaticSpec, context: SimulationContext) {
  const { device, log } = context;
  const problem = await device.phase('mesh', () => staticProblem(spec, context));
  const { body, constraints } = problem;
  const solver = spec.solver === 'amg' ? byMultigrid(spec) : byFactorization;
  const solution = await solveStatics(device, problem, solver);
  checkAccuracy(solution, spec, log);
  const { displacement, reactions, load, strainEnergy, iterations, residual, imbalance } = solution;
  const fields = await device.phase('stresses', () => fieldsOf(body, displacement));

  const { mesh } = fields;
  const [maxDisplacement, maxVonMises] = [peakOf(mesh, fields.displacement), peakOf(mesh, fields.vonMises)];
  const field = (name: 'displacement' | 'stress' | 'vonMises') => ({ name, values: fields[name] });
  return {
    result: {
      ...describeBody(problem),
      solver: spec.solver,
      strainEnergy,
      iterations,
      residual,
      imbalance,
      maxDisplacement,
      maxVonMises,
      load: { ...load },
      reactions: reactions.map((reaction, index) => ({
        name: spec.supports[index]?.name,
        nodes: constraints.supports[index]?.nodes.length,
        ...reaction,
      })),
      probes: problem.probes.map((site, index) => ({ point: spec.probes[index], ...probe(fields, site) })),
    },
    observables: {
      strainEnergy,
      maxDisplacement: maxDisplacement.value,
      maxVonMises: maxVonMises.value,
    },
    files: [
      vtuOutput('structure.vtu', body, mesh, [field('displacement'), field('stress'), field('vonMises')]),
      pictureOutput('displacement.png', body.mesh, mesh, field('displacement')),
      pictureOutput('von-mises.png', body.mesh, mesh, field('vonMises')),
    ],
  };
}

export const structureStatic: Kind<StaticSpec> = {
  name: 'structure.static',
  summary: 'Finds the displacements, stresses and reactions of a linear elastic body under its loads.',
  schema: staticSchema,
  example: {
    mesh: { box: { min: [0, 0], max: [10, 1], cells: [40, 4] } },
    plane: 'stress',
    thickness: 0.05,
    material: { young: 2e11, poisson: 0.3 },
    supports: [{ group: 'xmin', fix: ['x', 'y'] }],
    loads: [{ group: 'xmax', traction: [0, -1e6] }],
    probes: [[10, 0.5]],
  },
  complete: completeBody,
  check: checkStatic,
  files: (spec) => meshFiles(spec.mesh),
  steps: () => 1,

  memory: (spec, inputs) =>
    memoryOfBody(spec, inputs, { solver: spec.solver }, (dimension) => checkStaticDimension(spec, dimension)),
  start: (spec, context) => oneStep(context, () => solve(spec, context)),
};
