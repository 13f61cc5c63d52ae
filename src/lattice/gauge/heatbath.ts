/**
 * Heatbath and overrelaxation, after Cabibbo and Marinari. Among its staples Σ, a link has the weight exp((β/3) Re tr UΣ).
 * It is multiplied by an element A of each of three SU(2) subgroups in turn. With Re tr(AUΣ) = size · Re tr(AV†)/2 + *
 *   the heatbath takes A = XV, with X drawn from exp((β/3) size · Re tr X/2);
 *   overrelaxation takes A = V², which reflects the link about V and keeps the action.
 */
import { integer, kernel, real, type Views, writes } from '../../compute/kernel.js';
import { forRange, type Int, type Real, variable, when } from '../../compute/language/index.js';
import { randomStream } from '../../compute/random.js';
import { InputError } from '../../io/input-error.js';
import { DIRECTIONS, type Geometry, geometryParameter, type Site } from '../geometry.js';
import { type Draw, PURPOSE } from '../random-purposes.js';
import { ColourMatrix } from '../su3.js';
import type { GaugeAction } from '../theory.js';
import { colouringOf, SHORTEST_FOR_RECTANGLES } from './colouring.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { Paths } from './paths.js';
import { stapleFlops, weightedStaples } from './staples.js';
import { drawSu2, Su2, SU2_DRAWS } from './su2.js';
import {
  type Coefficients,
  coefficients,
  coefficientsOf,
  hasRectangles,
  LoopWeights,
  reachOf,
} from './weights.js';

export interface HeatbathSettings {
  /** In one step. */
  sweeps: number;
  /** The overrelaxation sweeps after each of those. */
  overrelaxation: number;
}

const SUBGROUPS = 3;
const SUBGROUP_FLOPS = 220;

const parameters = {
  geometry: geometryParameter,
  U: writes(linkField),
  coefficients,
  mu: integer(),
  colour: integer(),
};

/** Gives the factor X in A = XV. */
type Choice = (aligned: { V: Su2; size: Real }, at: { x: Site; subgroup: Int }) => Su2;

/** Each turn works on the first two rows and then cycles the rows, so one body serves the three subgroups. */
function throughSubgroups(link: ColourMatrix, staples: ColourMatrix, x: Site, choice: Choice): ColourMatrix {
  const cycled = variable({ U: link.rows, S: staples.adjoint().rows });
  forRange({ below: SUBGROUPS }, (subgroup) => {
    cycled.update(({ U, S }) => {
      const aligned = Su2.alignedWith((a, b) => U[a].contract(S[b].conj()));
      const [first, second] = choice(aligned, { x, subgroup }).mul(aligned.V).mix(U[0], U[1]);
      return { U: [second, U[2], first], S: [S[1], S[2], S[0]] };
    });
  });
  return new ColourMatrix(cycled.get().U);
}

function updateLink(item: Int, views: Views<typeof parameters>, choice: Choice): void {
  const { geometry, U, mu, colour } = views;
  const weights = new LoopWeights(views.coefficients, geometry.boundary, 'double');
  const { x, isOfColour } = colouringOf(geometry, weights.hasRectangles).siteOf(item, colour, mu);
  when(isOfColour.and(x.linkMoves(mu)), () => {
    const staples = weightedStaples(new Paths(U), weights, x, mu);
    U.set(x.link(mu), throughSubgroups(U.at(x.link(mu)), staples, x, choice));
  });
}

/** A launch writes the links of one colour and direction, and their staples hold nearly all the others. */
function cost({ geometry, coefficients: { c1 } }: { geometry: Geometry; coefficients: Coefficients }) {
  const { colours, items } = colouringOf(geometry, c1 !== undefined);
  const updated = geometry.volume / colours;
  return {
    flops: ((stapleFlops(c1 !== undefined) + SUBGROUPS * SUBGROUP_FLOPS) * updated) / items,
    bytes: (LINK_BYTES * (geometry.links + updated)) / items,
  };
}

const drawLinks = kernel({
  name: 'heatbath',
  parameters: { ...parameters, beta: real(), random: randomStream() },
  cost,
  body(item, { beta, random, ...views }) {
    updateLink(item, views, ({ size }, { x, subgroup }) => {
      const link = x.globalIndex.mul(4).add(views.mu);
      const uniforms = (draw: Int) => random.uniformPair(link, subgroup.mul(SU2_DRAWS).add(draw));
      return drawSu2(beta.mul(size).mul(1 / 3), uniforms);
    });
  },
});

const reflectLinks = kernel({
  name: 'overrelaxation',
  parameters,
  cost,
  body: (item, views) => updateLink(item, views, ({ V }) => V),
});

/** Gives the function that takes one step, in place. */
export function heatbath(
  gauge: GaugeField,
  action: GaugeAction,
  { sweeps, overrelaxation }: HeatbathSettings,
): (draw: Draw) => Promise<void> {
  const { device, geometry } = gauge;
  geometry.requireRim(reachOf(action));
  if (hasRectangles(action) && Math.min(...geometry.global) < SHORTEST_FOR_RECTANGLES) {
    const message = `must be \`hmc\`: a heatbath for the ${action.action} action needs extents of at least ${SHORTEST_FOR_RECTANGLES}, or else a rectangle holds one link twice`;
    throw new InputError([{ field: 'spec.algorithm', message }]);
  }

  const { colours, items } = colouringOf(geometry, hasRectangles(action));
  const { beta } = action;
  const shared = { geometry, coefficients: coefficientsOf(action) };
  const passes = DIRECTIONS.flatMap((mu) =>
    Array.from({ length: colours }, (_, colour) => ({ ...shared, mu, colour })),
  );

  return async (draw) => {
    for (let sweep = 0; sweep < sweeps; sweep++) {
      const random = { ...draw, purpose: PURPOSE.heatbath + sweep };
      await device.phase('heatbath', () => {
        for (const pass of passes)
          gauge.change((U) => device.launch(drawLinks, items, { ...pass, U, beta, random }), pass.mu);
      });
      await device.phase('overrelaxation', () => {
        for (let turn = 0; turn < overrelaxation; turn++) {
          for (const pass of passes)
            gauge.change((U) => device.launch(reflectLinks, items, { ...pass, U }), pass.mu);
        }
        gauge.reunitarize();
      });
    }
  };
}
