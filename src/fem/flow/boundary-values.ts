/** What the formulas of a job prescribe at a given time: velocities, the pressure on outlets, and the initial state. */
import { compileFormula } from '../../formula/compile.js';
import { variablesOf } from '../../formula/formula.js';
import { InputError } from '../../io/input-error.js';
import { describePoint } from '../mesh/describe.js';
import { type Cells, nodeCount, pointAt } from '../mesh/mesh.js';
import { dot, norm, type Vector } from '../mesh/vectors.js';
import {
  type BoundaryNode,
  type Condition,
  type Facet,
  type Given,
  isFixed,
  nodalArea,
} from './conditions.js';

export interface BoundaryValues {
  /** At the `movingNodes`. */
  velocities: number[];
  /** ∫ φ p n dS over the outlets, with the kinematic pressure, at the `openNodes`. */
  loads: number[];
  /** ∫ φ n dS over the outlets that damp backflow, at the `openNodes`. */
  dampedAreas: number[];
  /** The largest prescribed speed, or that which the outlets' pressures can bring about. */
  speed: number;
  /** The kinematic pressure halfway between the outlets' extremes. */
  pressure: number;
  /** What the prescribed velocities carry out of the domain, and whether that is meant to be nothing. */
  outflow: { net: number; isBalanced: boolean };
}

const evaluators = new WeakMap<Given, ReturnType<typeof compileFormula>>();

function valueOf(given: Given, point: Vector, time: number): number {
  const evaluate = evaluators.get(given) ?? compileFormula(given.formula);
  evaluators.set(given, evaluate);
  const [x = 0, y = 0, z = 0] = point;
  const value = evaluate(x, y, z, time);
  if (Number.isFinite(value)) return value;
  throw new InputError([
    { field: given.field, message: `is ${value} at ${describePoint(point)}, t = ${time}` },
  ]);
}

function formulasOf(condition: Condition): readonly Given[] {
  if (condition.type === 'velocity') return condition.velocity;
  return condition.type === 'outlet' ? [condition.pressure] : [];
}

/** The share of the gross flow by which a balance may miss, as it does on a coarse mesh. */
const MOST_LEAK = 0.25;

/** A velocity along the boundary counts for this much of the gross flow, so that rounding is not taken for a leak. */
const TANGENTIAL_SHARE = 1e-3;

export class Boundary {
  private readonly moving: { at: BoundaryNode; velocity: readonly Given[]; area: Vector }[];
  private readonly open: BoundaryNode[];
  readonly dependsOnTime: boolean;
  private latest: BoundaryValues | undefined;

  constructor(
    readonly nodes: readonly BoundaryNode[],
    readonly density: number,
  ) {
    this.moving = nodes.flatMap((at) =>
      at.condition.type === 'velocity' ? { at, velocity: at.condition.velocity, area: nodalArea(at) } : [],
    );
    this.open = nodes.filter(({ facets }) => facets.some(({ condition }) => condition.type === 'outlet'));
    const conditions = new Set(nodes.flatMap(({ facets }) => facets.map(({ condition }) => condition)));
    this.dependsOnTime = [...conditions]
      .flatMap(formulasOf)
      .some(({ formula }) => variablesOf(formula).has('t'));
  }

  /** Of all that the fluid cannot slide along. */
  get wallArea(): number {
    return this.nodes.filter(isFixed).reduce((total, node) => total + norm(nodalArea(node)), 0);
  }

  get movingNodes(): number[] {
    return this.moving.map(({ at }) => at.node);
  }

  get openNodes(): number[] {
    return this.open.map(({ node }) => node);
  }

  /** With no outlet, the pressure is known only up to a constant. */
  get isClosed(): boolean {
    return this.open.every(isFixed);
  }

  /** It is the same object every time, unless a formula depends on time. */
  at(time: number): BoundaryValues {
    if (!this.latest || this.dependsOnTime) this.latest = this.evaluate(time);
    return this.latest;
  }

  private evaluate(time: number): BoundaryValues {
    const { velocities, speed, outflow } = this.prescribedAt(time);
    const { loads, lowest, highest } = this.pressuresAt(time);

    // Where the velocities feed nothing in, what leaves by an outlet must have come in by one.
    const damps = ({ condition }: Facet) =>
      condition.type === 'outlet' &&
      (condition.backflow === 'auto' ? !outflow.isBalanced : condition.backflow === 'damped');
    return {
      velocities,
      loads,
      dampedAreas: this.open.flatMap((at) => nodalArea(at, (facet) => Number(damps(facet)))),
      speed: Math.max(speed, Math.sqrt(2 * (highest - lowest))),
      pressure: (lowest + highest) / 2,
      outflow,
    };
  }

  private prescribedAt(time: number) {
    const velocities: number[] = [];
    let [speed, net, gross] = [0, 0, 0];
    for (const { at, velocity, area } of this.moving) {
      const u = velocity.map((given) => valueOf(given, at.point, time));
      velocities.push(...u);
      speed = Math.max(speed, norm(u));
      net += dot(u, area);
      gross += Math.abs(dot(u, area)) + TANGENTIAL_SHARE * norm(u) * norm(area);
    }
    return { velocities, speed, outflow: { net, isBalanced: Math.abs(net) <= MOST_LEAK * gross } };
  }

  private pressuresAt(time: number) {
    let [lowest, highest] = this.open.length > 0 ? [Infinity, -Infinity] : [0, 0];
    const loads = this.open.flatMap((at) =>
      nodalArea(at, ({ condition }) => {
        if (condition.type !== 'outlet') return 0;
        const pressure = valueOf(condition.pressure, at.point, time) / this.density;
        [lowest, highest] = [Math.min(lowest, pressure), Math.max(highest, pressure)];
        return pressure;
      }),
    );
    return { loads, lowest, highest };
  }
}

export interface InitialFields {
  velocity?: readonly Given[] | undefined;
  pressure?: Given | undefined;
}

/**
 * By default the fluid is at rest. The pressure is shifted to that of the outlets, for a step cannot absorb a
 * mismatch as large as an atmosphere. `speed` is the largest in the state.
 */
export function initialState(
  mesh: Cells,
  { velocity = [], pressure }: InitialFields,
  boundary: Boundary,
): { state: Float64Array; speed: number } {
  const guessAt = (node: number) =>
    pressure ? valueOf(pressure, pointAt(mesh, node), 0) / boundary.density : 0;
  const { openNodes } = boundary;
  const atOutlets = openNodes.reduce((mean, node) => mean + guessAt(node) / openNodes.length, 0);
  const shift = boundary.at(0).pressure - atOutlets;

  const width = mesh.dimension + 1;
  const state = new Float64Array(width * nodeCount(mesh));
  let speed = 0;
  for (let node = 0; node < nodeCount(mesh); node++) {
    const point = pointAt(mesh, node);
    const u = velocity.map((given) => valueOf(given, point, 0));
    state.set(u, width * node);
    state[width * (node + 1) - 1] = guessAt(node) + shift;
    speed = Math.max(speed, norm(u));
  }
  return { state, speed };
}
