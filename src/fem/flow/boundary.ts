/** What the whole boundary prescribes at a given time, and whether an incompressible fluid can obey it. */
import { InputError } from '../../io/input-error.js';
import { norm } from '../mesh/vectors.js';
import { type BoundaryNode, isFixed, nodalArea } from './conditions.js';
import { type Inlets, inletsOn, type InletValues } from './inlets.js';
import { type Outlets, outletsOn } from './outlets.js';

/** Shares of the gross flow by which a balance may miss, as it does on a coarse mesh: without a word, and at all. */
const LEAK = { quiet: 0.01, most: 0.25 };

/** A flow that is this share of what the driving speed could carry is only rounding, as where a sine crosses zero. */
const NEGLIGIBLE = 1e-12;

export interface BoundaryValues {
  /** A vector for each of the inlets' nodes. */
  velocities: number[];
  /** Vectors for each of the outlets' nodes. */
  loads: number[];
  dampedAreas: number[];
  /** The largest speed that the initial and boundary values have had so far. */
  drivingSpeed: number;
  /** The volume that a closed domain loses in unit time, and its fluid must make up evenly. */
  leak: number;
}

export class Boundary {
  readonly inlets: Inlets;
  readonly outlets: Outlets;
  private hasWarned = false;

  constructor(
    readonly nodes: readonly BoundaryNode[],
    density: number,
    private readonly warn: (message: string) => void,
  ) {
    this.inlets = inletsOn(nodes);
    this.outlets = outletsOn(nodes, density);
  }

  /** Of all that the fluid cannot slide along. */
  get wallArea(): number {
    return this.nodes.filter(isFixed).reduce((total, node) => total + norm(nodalArea(node)), 0);
  }

  at(time: number, speedSoFar: number): BoundaryValues {
    const { inlets, outlets } = this;
    const { velocities, outflow, speed } = inlets.at(time);
    const outside = outlets.at(time);
    const drivingSpeed = Math.max(speedSoFar, speed, outside.speed);
    if (outlets.areAllShut) this.checkBalance(outflow, time, drivingSpeed);

    // Where the given velocities feed nothing in, what leaves by an outlet is meant to come in by one.
    const feedsNothing = inlets.nodes.length === 0 || Math.abs(outflow.net) < LEAK.most * outflow.gross;
    const dampedAreas = outlets.dampedAreas[feedsNothing || outlets.drive ? 'free' : 'damped'];
    const leak = outlets.areAllShut ? outflow.net : 0;
    return { velocities, loads: outside.loads, dampedAreas, drivingSpeed, leak };
  }

  private checkBalance({ net, gross }: InletValues['outflow'], time: number, drivingSpeed: number): void {
    const miss = Math.abs(net);
    if (miss <= Math.max(LEAK.quiet * gross, NEGLIGIBLE * drivingSpeed * this.inlets.area)) return;
    const [direction, when] = [net < 0 ? 'into' : 'out of', time > 0 ? ` at t = ${time}` : ''];
    const fault = `the boundary velocities carry a net ${miss.toPrecision(3)} ${direction} the domain${when}`;
    const remedy = 'add a boundary of type "outlet", or balance them';
    if (miss > LEAK.most * gross)
      throw new InputError(`${fault}, and the fluid is incompressible: ${remedy}`);
    if (!this.hasWarned) this.warn(`${fault}, which is spread evenly over it: refine the mesh, ${remedy}`);
    this.hasWarned = true;
  }
}
