/** A flow on the device: what steady and transient runs both do to improve a state, and to observe it. */
import type { Device } from '../../compute/device.js';
import { attainableTolerance } from '../../linalg/attainable.js';
import { gmres } from '../../linalg/gmres.js';
import type { Goal, Inverse, Report } from '../../linalg/solver.js';
import { type DeviceMesh, uploadMesh } from '../elements/device-mesh.js';
import { probesAt } from '../elements/probes.js';
import type { Location } from '../mesh/locate.js';
import type { Mesh } from '../mesh/mesh.js';
import { Backflow } from './backflow.js';
import { Boundary, type BoundaryValues } from './boundary.js';
import type { BoundaryNode, Part } from './conditions.js';
import { type ForceGauge, forceOn } from './forces.js';
import { freedomsOf } from './freedoms.js';
import { type InitialFields, initialState } from './initial.js';
import { type Coefficients, FlowMatrix } from './matrix.js';
import { measuresOf } from './measures.js';
import { blockPreconditioner, type FlowPreconditioner } from './preconditioner.js';
import { assembleResidual, findDefect, type Norms, type PastLevels } from './residual.js';
import {
  keepFreeVelocity,
  NodalVectors,
  physicalPressure,
  type PressureUnits,
  removeMeanPressure,
  type State,
} from './state.js';
import { type FlowMeter, flowThrough } from './volume-flow.js';

export const GMRES_RESTART = 30;

export interface FlowProblem {
  mesh: Mesh;
  density: number;
  /** Kinematic. */
  viscosity: number;
  boundaryNodes: readonly BoundaryNode[];
  initial: InitialFields;
  probes: readonly Location[];
  /** The parts of the boundary whose force is wanted, and those whose volume flow is. */
  gauged: readonly Part[];
  metered: readonly Part[];
}

/** The equations of one step. */
export interface Equations extends Coefficients {
  wind: State;
  boundary: BoundaryValues;
  past?: PastLevels;
}

/** In physical units. */
export type Observation = {
  probes: { velocity: number[]; pressure: number }[];
  forces: number[][];
  volumeFlows: number[];
};

export class FlowModel {
  readonly device: Device;
  readonly mesh: DeviceMesh;
  /** The least residual that can be asked for, relative to the terms that it is the sum of. */
  readonly roundoff: number;
  readonly units: PressureUnits;
  private readonly inverse: Inverse;
  private readonly residual: State;
  private readonly defect: State;
  private readonly velocities: NodalVectors;
  private readonly loads: NodalVectors;
  private readonly backflow: Backflow;
  private readonly sample;
  private readonly gauges: ForceGauge[];
  private readonly meters: FlowMeter[];

  private constructor(
    readonly problem: FlowProblem,
    readonly boundary: Boundary,
    readonly A: FlowMatrix,
    private readonly preconditioner: FlowPreconditioner,
  ) {
    const { device, dimension } = (this.mesh = A.mesh);
    this.device = device;
    this.roundoff = attainableTolerance(1e-13, device);
    this.units = { density: problem.density, reference: boundary.outlets.referencePressure };
    this.inverse = gmres({ precision: 'double', restart: GMRES_RESTART, preconditioner })(A);
    [this.residual, this.defect] = [this.newState(), this.newState()];
    this.velocities = new NodalVectors(this.mesh, boundary.inlets.nodes);
    this.loads = new NodalVectors(this.mesh, boundary.outlets.nodes);
    this.backflow = new Backflow(A, boundary.outlets.nodes);
    this.sample = probesAt(device, problem.probes, dimension + 1);
    this.gauges = problem.gauged.map((part) => forceOn(this.mesh, this.units, boundary.nodes, part));
    this.meters = problem.metered.map((part) => flowThrough(this.mesh, boundary.nodes, part));
  }

  static async of(device: Device, problem: FlowProblem, warn: (message: string) => void): Promise<FlowModel> {
    const nodes = problem.boundaryNodes;
    const boundary = new Boundary(nodes, problem.density, warn);
    const mesh = await uploadMesh(device, problem.mesh);
    const A = new FlowMatrix(mesh, freedomsOf(device, problem.mesh, nodes), await measuresOf(mesh));
    const preconditioner = await device.phase('preconditioner set-up', () =>
      blockPreconditioner(A, problem.viscosity, boundary.wallArea),
    );
    return new FlowModel(problem, boundary, A, preconditioner);
  }

  newState(): State {
    return this.device.array('f64', this.A.space.length);
  }

  /** Sets the initial fields, and gives their largest speed. */
  initialise(state: State): number {
    const start = initialState(this.problem, this.boundary.outlets.nodes);
    state.write(start.state);
    return start.speed;
  }

  impose(state: State, { velocities }: BoundaryValues): void {
    keepFreeVelocity(state, this.A.freedoms);
    this.velocities.addTo(state, velocities);
  }

  /** Assembles the equations about their wind, which is also the state that `correct` then improves. */
  async linearise(equations: Equations): Promise<Norms> {
    const { device, A } = this;
    await device.phase('assembly', () => {
      A.assemble(equations.wind, equations);
      this.backflow.addToMatrix(equations.wind, equations.boundary.dampedAreas);
      this.assembleResidual(equations.wind, equations);
    });
    await device.phase('preconditioner set-up', () => this.preconditioner.refresh(equations));
    return device.phase('assembly', () => findDefect(this.defect, this.residual, equations.wind, A));
  }

  /** The change that solves the equations of the last `linearise`. */
  correct(change: State, goal: Goal): Promise<Report> {
    return this.device.phase('solve', () => this.inverse.solve(change, this.defect, goal));
  }

  /** In a closed domain, the pressure is given a mean of zero. */
  async levelPressure(state: State): Promise<void> {
    if (this.boundary.outlets.areAllShut)
      await removeMeanPressure(state, this.mesh.dimension, this.A.measures);
  }

  /** The reactions are those of the last `linearise`, unless the state has changed since, and its equations are given. */
  observe(state: State, equations?: Equations): Promise<Observation> {
    return this.device.phase('measure', async () => {
      if (equations && this.gauges.length > 0) this.assembleResidual(state, equations);
      const forces = [];
      for (const gauge of this.gauges) forces.push(await gauge(state, this.residual));
      const volumeFlows = [];
      for (const meter of this.meters) volumeFlows.push(await meter(state));
      const probes = (await this.sample(state)).map((values) => ({
        velocity: values.slice(0, -1),
        pressure: physicalPressure(values.at(-1) ?? NaN, this.units),
      }));
      return { probes, forces, volumeFlows };
    });
  }

  private assembleResidual(state: State, { wind, past, boundary, ...given }: Equations): void {
    const { freedoms, measures } = this.A;
    const expansion = boundary.leak / measures.totalVolume;
    const slipping = freedoms.table.length > 0 ? freedoms : undefined;
    assembleResidual(this.mesh, this.residual, { state, wind, given, past, freedoms: slipping, expansion });
    this.loads.addTo(this.residual, boundary.loads);
    this.backflow.addToResidual(this.residual, state, wind, boundary.dampedAreas);
  }
}
