/** The boundaries with a given velocity: inlets, and moving walls. */
import { dot, norm } from '../mesh/vectors.js';
import { type BoundaryNode, nodalArea } from './conditions.js';
import { overTime } from './given.js';

/** A velocity along the boundary counts for this much of the gross flow, so that rounding is not taken for a leak. */
const TANGENTIAL_SHARE = 1e-3;

export interface InletValues {
  /** A vector for each of the nodes. */
  velocities: number[];
  /** The largest of them. */
  speed: number;
  /** What they carry out of the domain: in all, and in both directions together. */
  outflow: { net: number; gross: number };
}

export interface Inlets {
  nodes: number[];
  area: number;
  at(time: number): InletValues;
}

export function inletsOn(boundary: readonly BoundaryNode[]): Inlets {
  const moving = boundary.flatMap((at) => {
    if (at.condition.type !== 'velocity') return [];
    return { node: at.node, point: at.point, velocity: at.condition.velocity, area: nodalArea(at) };
  });

  function valuesAt(time: number): InletValues {
    const velocities: number[] = [];
    let [speed, net, gross] = [0, 0, 0];
    for (const { point, velocity, area } of moving) {
      const u = velocity.map((given) => given.at(point, time));
      velocities.push(...u);
      speed = Math.max(speed, norm(u));
      net += dot(u, area);
      gross += Math.abs(dot(u, area)) + TANGENTIAL_SHARE * norm(u) * norm(area);
    }
    return { velocities, speed, outflow: { net, gross } };
  }

  const formulas = moving.flatMap(({ velocity }) => velocity);
  return {
    nodes: moving.map(({ node }) => node),
    area: moving.reduce((total, { area }) => total + norm(area), 0),
    at: overTime(formulas, valuesAt),
  };
}
