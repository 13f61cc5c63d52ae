/**
 * The open boundaries. A state holds the kinematic pressure above theirs, (p − reference) / ρ: beside a whole
 * atmosphere, the differences that drive a slow flow would be lost in rounding.
 */
import { plusMultiple, type Vector } from '../mesh/vectors.js';
import { type BoundaryNode, type Condition, isFixed, nodalArea } from './conditions.js';
import { overTime } from './given.js';

type Outlet = Extract<Condition, { type: 'outlet' }>;

/** What an outlet has of a node: ∫ φ n dS. */
interface Share {
  outlet: Outlet;
  point: Vector;
  area: Vector;
}

export interface OutletValues {
  /** ∫ φ p n dS with the state's pressure, a vector for each of the nodes. */
  loads: number[];
  /** That which the differences in their pressure can bring about. */
  speed: number;
}

export interface Outlets {
  nodes: number[];
  /** Then the pressure is known only up to a constant. */
  areAllShut: boolean;
  /** Whether their pressures differ, or may come to. Then they drive a flow, and fluid is meant to enter by some. */
  drive: boolean;
  /** In physical units, halfway between their extremes at the start. */
  referencePressure: number;
  /** ∫ φ n dS at each of the nodes, over the outlets that damp backflow, for each meaning of `auto`. */
  dampedAreas: Record<'damped' | 'free', number[]>;
  at(time: number): OutletValues;
}

function sharesOf(at: BoundaryNode): Share[] {
  const conditions = [...new Set(at.facets.map(({ condition }) => condition))];
  return conditions
    .filter((condition) => condition.type === 'outlet')
    .map((outlet) => {
      const area = nodalArea(at, ({ condition }) => condition === outlet);
      return { outlet, point: at.point, area };
    });
}

function rangeOf(values: readonly number[]): { lowest: number; highest: number } {
  const [first = 0] = values;
  return {
    lowest: values.reduce((a, b) => Math.min(a, b), first),
    highest: values.reduce((a, b) => Math.max(a, b), first),
  };
}

export function outletsOn(boundary: readonly BoundaryNode[], density: number): Outlets {
  const open = boundary.filter(({ facets }) => facets.some(({ condition }) => condition.type === 'outlet'));
  const sharesByNode = open.map(sharesOf);
  const shares = sharesByNode.flat();

  /** ∫ φ f n dS at each node. */
  function integrals(f: (share: Share) => number): number[] {
    return sharesByNode.flatMap((own) => {
      const zero = own[0]?.area.map(() => 0) ?? [];
      return own.reduce<Vector>((total, share) => plusMultiple(total, f(share), share.area), zero);
    });
  }

  const atStart = rangeOf(shares.map(({ outlet, point }) => outlet.pressure.at(point, 0)));
  const referencePressure = (atStart.lowest + atStart.highest) / 2;

  function valuesAt(time: number): OutletValues {
    const pressureOf = ({ outlet, point }: Share) =>
      (outlet.pressure.at(point, time) - referencePressure) / density;
    const { lowest, highest } = rangeOf(shares.map(pressureOf));
    return { loads: integrals(pressureOf), speed: Math.sqrt(2 * (highest - lowest)) };
  }

  const areasWhere = (...settings: Outlet['backflow'][]) =>
    integrals(({ outlet }) => Number(settings.includes(outlet.backflow)));
  const formulas = shares.map(({ outlet }) => outlet.pressure);
  const mayDrift = new Set(formulas).size > 1 && formulas.some(({ dependsOnTime }) => dependsOnTime);
  return {
    drive: atStart.lowest < atStart.highest || mayDrift,
    nodes: open.map(({ node }) => node),
    areAllShut: open.every(isFixed),
    referencePressure,
    dampedAreas: { damped: areasWhere('damped', 'auto'), free: areasWhere('damped') },
    at: overTime(formulas, valuesAt),
  };
}
