/**
 * The Schrödinger functional's coupling, ḡ² = k/⟨∂S/∂η⟩, and v̄ in 1/ḡ²(ν) = 1/ḡ² − ν v̄.
 *
 * Quarks feel the boundary links through the clover term alone. Their part is estimated with pseudofermions, as the
 * force of a freshly drawn pair of flavours is, on average, that of −ln det M†M.
 */
import Type from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import { gaugeTerm } from '../../../lattice/gauge/action.js';
import {
  ALONG_ETA,
  ALONG_ETA_NU,
  areStandard,
  couplingNormalisation,
} from '../../../lattice/gauge/background.js';
import {
  type BoundaryDerivative,
  boundaryDifferentiator,
} from '../../../lattice/gauge/boundary-derivative.js';
import { reachOf } from '../../../lattice/gauge/weights.js';
import { sumOfTerms, type Term } from '../../../lattice/hmc/term.js';
import { QuarkLinks } from '../../../lattice/quarks/links.js';
import type { SolverChoice } from '../../../lattice/quarks/sea.js';
import type { BoundaryPhases, Flavours, GaugeAction, Theory, WilsonQuark } from '../../../lattice/theory.js';
import { wilsonTerms } from '../../../lattice/wilson/terms.js';
import type { Goal } from '../../../linalg/solver.js';
import { defaulted } from '../../schema.js';
import { valenceSolverSchema } from '../schema/common.js';
import { measurementType, type Workbench } from './measurement.js';

/** A k below this is rounding: a standard field has about 38. */
const LEAST_NORMALISATION = 1e-6;

function check({ boundary, gauge, lattice }: Theory): Problem[] {
  if (boundary !== 'schrodinger') return [{ message: 'the coupling needs `boundary: schrodinger`' }];
  if (!gauge) return [{ message: 'the coupling is a derivative of the action, so it needs `gauge`' }];
  if (Math.abs(couplingNormalisation(lattice, gauge)) < LEAST_NORMALISATION)
    return [{ message: 'these `gauge.phases` give no background field whose action changes with η' }];
  return [];
}

/** For each clover quark of the sea, `vectors` pairs of flavours, and the weight that makes them stand for its own. */
function noisyPairs(
  { vectors, solver }: { vectors: number; solver: SolverChoice & Goal },
  bench: Workbench,
): { term: Term; weight: number }[] {
  const quarks = bench.theory.quarks.filter(
    (quark): quark is Flavours<WilsonQuark> => quark.action === 'wilson' && quark.csw !== 0,
  );
  if (quarks.length === 0) return [];
  const goal = bench.goalOf(solver);
  const sea = {
    links: new QuarkLinks(bench.gauge),
    magneticFlux: 0,
    solver,
    actionGoal: goal,
    forceGoal: goal,
    forcePrecision: 'double',
    nextPurpose: () => bench.nextPurpose(),
    onSolved: () => undefined,
  } as const;
  return quarks.map((quark) => {
    const placed = wilsonTerms({ ...quark, flavours: 2 * vectors, timeScale: 0, hasenbusch: [] }, sea);
    return { term: sumOfTerms(placed.map(({ term }) => term)), weight: quark.flavours / (2 * vectors) };
  });
}

export const coupling = measurementType(
  {
    type: Type.Enum(['coupling'], {
      description:
        '∂S/∂η and the coupling of the Schrödinger functional. With the standard boundary fields a chain measures it unasked.',
    }),
    vectors: defaulted(
      Type.Integer({
        minimum: 1,
        maximum: 64,
        default: 1,
        description: 'Noise vectors for each clover quark of the sea.',
      }),
    ),
    solver: valenceSolverSchema(1e-10),
  },
  {
    families: () => ({ dSdEta: 'number', dSdEtaQuarks: 'number', inverseCoupling: 'number', vBar: 'number' }),
    parameters: ({ vectors, solver }) => ({ vectors, tolerance: solver.tolerance }),
    check: (_, theory) => check(theory),
    reach: (_, { gauge }) => (gauge ? reachOf(gauge) : 1),
    isImplied: (theory) =>
      theory.gauge?.phases !== undefined && areStandard(theory.gauge.phases) && check(theory).length === 0,
    derived: (_, __, observed) => ({ coupling: `1 / ${observed('inverseCoupling')}` }),
    prepare(spec, bench) {
      const { gauge, theory } = bench;
      const action = theory.gauge as GaugeAction;
      const k = couplingNormalisation(theory.lattice, action);
      const differentiate = boundaryDifferentiator(gauge);
      const pairs = noisyPairs(spec, bench);

      return async (draw) => {
        const ofGluons = await differentiate(gaugeTerm(gauge, action));
        const ofEachQuark: BoundaryDerivative[] = [];
        for (const { term, weight } of pairs) {
          await term.refresh(draw);
          const ofPairs = await differentiate(term);
          ofEachQuark.push((rates) => weight * ofPairs(rates));
        }
        const ofQuarks = (rates: BoundaryPhases) => ofEachQuark.reduce((sum, part) => sum + part(rates), 0);
        const total = (rates: BoundaryPhases) => ofGluons(rates) + ofQuarks(rates);

        const values = {
          dSdEta: total(ALONG_ETA),
          dSdEtaQuarks: ofQuarks(ALONG_ETA),
          inverseCoupling: total(ALONG_ETA) / k,
          vBar: -total(ALONG_ETA_NU) / k,
        };
        return { values, details: { k } };
      };
    },
  },
);
