/** From the spec of `cfd.flow` and its mesh to the equations on the device: a flow with its terms, or solids alone. */
import { uploadMesh } from '../../fem/elements/device-mesh.js';
import { Geometry } from '../../fem/elements/geometry.js';
import type { Clock } from '../../fem/flow/clock.js';
import { type Field, fieldOf, type Numbering, stateFields } from '../../fem/flow/fields.js';
import { conductionStepper } from '../../fem/flow/heat/conduction.js';
import { Heat } from '../../fem/flow/heat/heat.js';
import { heatedFlow } from '../../fem/flow/heat/heated-flow.js';
import { heatScales } from '../../fem/flow/heat/scales.js';
import { FlowModel, type FlowProblem } from '../../fem/flow/model.js';
import type { Drift } from '../../fem/flow/probes.js';
import { steadyStepper } from '../../fem/flow/steady.js';
import type { Stepper, StepReport } from '../../fem/flow/stepper.js';
import type { Measured } from '../../fem/flow/term.js';
import { transientStepper } from '../../fem/flow/transient.js';
import { type Mesh, nodeCount } from '../../fem/mesh/mesh.js';
import { ABSENT } from '../../fem/mesh/sorting.js';
import { variablesOf } from '../../formula/formula.js';
import { parseFormula } from '../../formula/parse.js';
import type { SimulationContext } from '../kind.js';
import { heatProblem, type HeatSite, openBoundaries } from './heat/problem.js';
import { fluidPart, refuseInterfaces, regionsOf } from './heat/solids.js';
import { flowProblem, joinSides, ownersOf } from './problem.js';
import type { FlowSpec, FluidSpec } from './spec.js';

export interface Physics {
  stepper: Stepper<StepReport>;
  /** As they are between two steps. */
  fields(): Field[];
  /** What the user should be warned of at the end. */
  review(measured: Measured): string[];
  drift?: Drift | undefined;
}

type Context = Pick<SimulationContext, 'device' | 'log'>;

function wholeSite(spec: FlowSpec, given: Mesh): HeatSite {
  refuseInterfaces(spec, given);
  const owners = ownersOf(spec, given);
  const { mesh, unfolded } = joinSides(spec, given, owners);
  return { given, mesh, numbering: unfolded.nodes, owners, regions: regionsOf(spec, given), open: new Set() };
}

async function conduction(spec: FlowSpec, mesh: Mesh, clock: Clock, { device }: Context): Promise<Physics> {
  const site = await device.phase('mesh', () => wholeSite(spec, mesh));
  const problem = await device.phase('mesh', () => heatProblem(spec, site));
  const heat = await Heat.of(
    new Geometry(await uploadMesh(device, site.mesh), site.mesh),
    problem,
    heatScales(problem),
  );
  return {
    stepper: conductionStepper(heat, spec.time === 'steady' ? undefined : clock, spec.solver),
    fields: () => [fieldOf(heat.field, site.numbering)],
    review: () => [],
  };
}

/** The flow's problem, and how the nodes of the job's mesh are numbered in it and in heat's. */
interface Layout {
  problem: FlowProblem;
  ofFlow: Numbering;
  ofHeat: Numbering;
}

function fluidAlone(spec: FluidSpec, given: Mesh): Layout {
  const flow = flowProblem(spec, given);
  const numbering = flow.unfolded.nodes;
  const heat =
    spec.heat &&
    heatProblem(spec, {
      given,
      mesh: flow.mesh,
      numbering,
      owners: flow.owners,
      regions: undefined,
      open: openBoundaries(spec, flow),
    });
  const terms = heat ? [...flow.terms, (model: FlowModel) => heatedFlow(model, heat)] : flow.terms;
  return { problem: { ...flow, terms }, ofFlow: numbering, ofHeat: numbering };
}

function fluidAndSolids(spec: FluidSpec, given: Mesh): Layout {
  const site = wholeSite(spec, given);
  const part = fluidPart(spec, given, site.regions as Uint32Array);
  const flow = flowProblem(
    spec,
    part.mesh,
    Int32Array.from(part.facets, (facet) => site.owners[facet] ?? -1),
  );
  const ofFlow = part.places.map((node) => flow.unfolded.nodes?.[node] ?? node);
  const fluidNodes = new Uint32Array(nodeCount(flow.mesh));
  ofFlow.forEach((own, node) => {
    if (own !== ABSENT) fluidNodes[own] = site.numbering?.[node] ?? node;
  });
  const heat = heatProblem(spec, { ...site, open: openBoundaries(spec, flow) });
  const terms = [...flow.terms, (model: FlowModel) => heatedFlow(model, heat, fluidNodes)];
  return { problem: { ...flow, terms }, ofFlow, ofHeat: site.numbering };
}

async function flow(spec: FluidSpec, mesh: Mesh, clock: Clock, { device, log }: Context): Promise<Physics> {
  const layOut = spec.solids?.length ? fluidAndSolids : fluidAlone;
  const { problem, ofFlow, ofHeat } = await device.phase('mesh', () => layOut(spec, mesh));
  const model = await FlowModel.of(device, problem, (message) => log('warning', message));
  const stepper =
    spec.time === 'steady' ? steadyStepper(model, spec.solver) : transientStepper(model, clock, spec.solver);
  const { meshMotion, terms } = model;
  const { dimension } = mesh;
  return {
    stepper,
    fields: () => [
      ...stateFields(stepper.arrays()[0], dimension, model.units, ofFlow),
      ...terms.fields().map((field) => fieldOf(field, field.name === 'temperature' ? ofHeat : ofFlow)),
      ...(meshMotion
        ? [fieldOf({ name: 'displacement', array: meshMotion.levels.present, width: dimension }, ofFlow)]
        : []),
    ],
    review: (measured) => terms.review(measured),
    drift: meshMotion && { mesh: model.mesh, isCarried: (node) => meshMotion.walls.carry(node) },
  };
}

function dependingOnTime({ boundaries, heat, solids = [] }: FlowSpec): string[] {
  const formulas = {
    'a boundary': boundaries.flatMap(
      ({ velocity = [], pressure, temperature, heatFlux, heatTransfer, inflowTemperature }) => [
        ...velocity,
        ...[
          pressure,
          temperature,
          heatFlux,
          inflowTemperature,
          heatTransfer?.coefficient,
          heatTransfer?.ambient,
        ],
      ],
    ),
    'a source of heat': [heat, ...solids].map((material) => material?.source),
  };
  const hasTime = (written: string | number = 0) => variablesOf(parseFormula(written)).has('t');
  return Object.entries(formulas).flatMap(([what, all]) => (all.some(hasTime) ? what : []));
}

export function physicsOf(spec: FlowSpec, mesh: Mesh, clock: Clock, context: Context): Promise<Physics> {
  if (spec.time === 'steady')
    for (const what of dependingOnTime(spec))
      context.log('warning', `${what} depends on t, which is 0 in a steady run`);
  const { fluid, heat, boundaries } = spec;
  if (heat?.expansion && heat.reference === undefined && boundaries.some(({ type }) => type === 'outlet'))
    context.log(
      'warning',
      'heat.reference is not given, so the fluid is buoyant against surroundings at 0: give it the temperature outside the outlets',
    );
  return fluid ? flow({ ...spec, fluid }, mesh, clock, context) : conduction(spec, mesh, clock, context);
}
