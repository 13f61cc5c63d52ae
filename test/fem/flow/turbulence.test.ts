/** The turbulence models, against a plain twin, exact solutions and published values. */
import { expect, it } from 'vitest';
import { largestDifference, onNativeBackends } from '../../support/devices.js';
import {
  arraysOfVtu,
  box,
  lastVtu,
  movedBox,
  relativeError,
  remarksOf,
  runFlow,
} from '../../support/flows.js';
import { SLOW } from '../../support/slow.js';
import {
  channelOfDns,
  flatPlate,
  frictionOf,
  MODELS,
  periodicChannel,
} from '../../support/turbulent-flows.js';
import { rowsOf } from '../mesh/plain.js';
import { plainChannel } from './plain-channel.js';

const DNS_FRICTION = 0.0059078;

await onNativeBackends('a turbulent flow', (device) => {
  it.each(MODELS)('equals its plain twin in a channel at Re_τ 395, with %s', async (model) => {
    const viscosity = 1 / 395;
    const turbulence = { model, walls: 'resolved' };
    const rest = {
      fluid: { density: 2, viscosity: 2 * viscosity },
      bodyForce: [2, 0],
      turbulence,
      solver: { tolerance: 1e-7 },
    };
    const outcome = await runFlow(device, periodicChannel([4, 128], 0.5 * viscosity, rest));
    const { Points, velocity, eddyViscosity } = arraysOfVtu(lastVtu(outcome));
    const column = rowsOf(Points, 3)
      .flatMap(([x, y], node) => (x === 0.25 && y <= 1e-12 ? { node, y: y + 1 } : []))
      .sort((a, b) => a.y - b.y);

    const twin = plainChannel(
      model,
      column.map(({ y }) => y),
      viscosity,
    );
    const error = (found: number[], expected: number[]) =>
      largestDifference(found, expected) / Math.max(...expected);
    expect(
      error(
        column.map(({ node }) => velocity[3 * node]),
        twin.velocity,
      ),
    ).toBeLessThan(0.005);
    expect(
      error(
        column.map(({ node }) => eddyViscosity[node]),
        twin.eddyViscosity,
      ),
    ).toBeLessThan(0.01);
    expect(relativeError(outcome.result.probes[0].wallShear[0], 2)).toBeLessThan(0.01);
    expect(relativeError(outcome.result.probes[0].yPlus, 0.5)).toBeLessThan(0.01);
    expect(remarksOf(outcome.sink)).toEqual([]);
  });

  it.each(MODELS)('has the friction of the DNS with wall functions, with %s', async (model) => {
    const outcome = await runFlow(device, channelOfDns([4, 32], 32, { model }));
    expect(relativeError(frictionOf(outcome), DNS_FRICTION)).toBeLessThan(0.06);
    expect(relativeError(2 * outcome.result.drivingForce[0], DNS_FRICTION)).toBeLessThan(0.06);
    expect(remarksOf(outcome.sink)).toEqual([]);
  });

  it('comes to rest in time at the steady solution', SLOW, async () => {
    const spec = channelOfDns([4, 16], 50, { model: 'sst' });
    const steady = await runFlow(device, spec);
    const late = await runFlow(device, {
      ...spec,
      time: { step: 50, end: 3000 },
      solver: { tolerance: 1e-3 },
    });
    expect(relativeError(frictionOf(late), frictionOf(steady))).toBeLessThan(1e-5);
  });

  it('takes the stress of a sliding wall from the speed relative to it', SLOW, async () => {
    const frictionWith = async (floor: number) => {
      const spec = periodicChannel([4, 16], 0.1, {
        fluid: { viscosity: 2e-5 },
        turbulence: { model: 'spalart-allmaras' },
      });
      spec.boundaries.push(
        { group: 'ymin', type: 'wall', velocity: [floor, 0] },
        { group: 'ymax', type: 'wall', velocity: [floor + 1, 0] },
      );
      return frictionOf(await runFlow(device, spec));
    };
    expect(relativeError(await frictionWith(-0.5), await frictionWith(-0.3))).toBeLessThan(0.01);
  });

  // Far from walls, Dk/Dt = −β* ω k and Dω/Dt = −β₂ ω².
  const decayed = (k: number, omega: number, time: number) => {
    const growth = 1 + 0.0828 * omega * time;
    return { k: k * growth ** (-0.09 / 0.0828), omega: omega / growth };
  };
  const stream = {
    mesh: box([200, 2], { max: [2, 0.1] }),
    fluid: { viscosity: 1e-6 },
    turbulence: { model: 'sst', intensity: 0.02, viscosityRatio: 100 },
    probes: [[1.5, 0.05]],
  };

  it(
    'decays behind an inlet as the model says, with the inlet’s own intensity and length',
    SLOW,
    async () => {
      const inlet = { group: 'xmin', velocity: [2, 0], turbulence: { intensity: 0.03, length: 0.01 } };
      const boundaries = [inlet, { group: 'xmax', type: 'outlet' }, { where: '1', type: 'slip' }];
      const { result } = await runFlow(device, { ...stream, boundaries });
      const k = 1.5 * (0.03 * 2) ** 2;
      const expected = decayed(k, Math.sqrt(k) / (0.09 ** 0.25 * 0.01), 1.5 / 2);
      expect(relativeError(result.probes[0].k, expected.k)).toBeLessThan(0.005);
      expect(relativeError(result.probes[0].omega, expected.omega)).toBeLessThan(0.005);
    },
  );

  it('decays in time as the model says, at first order in the step', SLOW, async () => {
    const boundaries = ['x', 'y'].map((axis) => ({ group: [`${axis}min`, `${axis}max`], type: 'periodic' }));
    const spec = { ...stream, mesh: box([3, 3], { max: [2, 1] }), boundaries, initial: { velocity: [1, 0] } };
    const after = async (step: number) =>
      (await runFlow(device, { ...spec, time: { step, end: 2 } })).result.probes[0];
    const [coarse, fine] = [await after(0.1), await after(0.05)];
    for (const [name, expected] of Object.entries(decayed(6e-4, 6, 2))) {
      expect(relativeError(fine[name], expected), name).toBeLessThan(0.02);
      expect(relativeError(2 * fine[name] - coarse[name], expected), name).toBeLessThan(0.002);
    }
  });

  it('brings in the eddy viscosity that is asked for, with Spalart-Allmaras', async () => {
    const boundaries = [
      { group: 'xmin', velocity: [2, 0] },
      { group: 'xmax', type: 'outlet' },
      { where: '1', type: 'slip' },
    ];
    const turbulence = { model: 'spalart-allmaras', viscosityRatio: 0.210438 };
    const { result } = await runFlow(device, {
      ...stream,
      mesh: box([4, 2], { max: [2, 1] }),
      boundaries,
      turbulence,
    });
    expect(relativeError(result.probes[0].nuTilde, 3e-6)).toBeLessThan(1e-5);
  });

  it('turns as a rigid body, which has no stress whatever its eddy viscosity', SLOW, async () => {
    const { options } = movedBox([16, 16], ([r, turn]) =>
      [Math.cos, Math.sin].map((part) => (1 + r) * part(turn)),
    );
    const spec = {
      mesh: { file: 'a.msh' },
      fluid: { viscosity: 1e-3 },
      boundaries: [
        { group: ['xmin', 'xmax'], type: 'wall', velocity: ['-y', 'x'] },
        { where: '1', velocity: ['-y', 'x'] },
      ],
      turbulence: { model: 'spalart-allmaras', walls: 'resolved', viscosityRatio: 100 },
    };
    const { Points, velocity, eddyViscosity } = arraysOfVtu(lastVtu(await runFlow(device, spec, options)));
    expect(Math.max(...eddyViscosity)).toBeGreaterThan(0.02);
    expect(
      largestDifference(
        velocity,
        rowsOf(Points, 3).flatMap(([x, y]) => [-y, x, 0]),
      ),
    ).toBeLessThan(1e-3);
  });

  it('finds the nearest wall across a periodic boundary', async () => {
    const spec = periodicChannel([10, 4], 1, {
      fluid: { viscosity: 1 },
      turbulence: { model: 'spalart-allmaras' },
      probes: [[0.1, -0.5]],
    });
    spec.boundaries.push({ group: 'ymin', where: 'x > 0.7 and x < 0.9' }, { where: '1', type: 'slip' });
    const { result } = await runFlow(device, { ...spec, bodyForce: [1, 0] });
    expect(result.probes[0].wallDistance).toBeCloseTo(Math.hypot(0.2, 0.5), 9);
  });

  it(
    'has much the same friction where the first nodes differ in height, and the walls bear the force',
    SLOW,
    async () => {
      const frictionsWith = async (unevenness: number) => {
        const { options } = movedBox([8, 24], ([x, y]) => {
          const shift = y > 0 && y < 1 ? unevenness * Math.sin(6 * Math.PI * x + 40 * y) : 0;
          return [0.64 * x, 2 * y - 1 + shift / 12];
        });
        const spec = {
          ...channelOfDns([8, 24], 1, { model: 'spalart-allmaras' }),
          fluid: { viscosity: 2e-5 },
        };
        const { result } = await runFlow(
          device,
          { ...spec, mesh: { file: 'a.msh' }, forces: ['ymin', 'ymax'] },
          options,
        );
        return {
          driving: result.drivingForce[0],
          borne: (result.forces.ymin[0] + result.forces.ymax[0]) / 1.28,
        };
      };
      const [even, uneven] = [await frictionsWith(0), await frictionsWith(0.25)];
      expect(relativeError(even.borne, even.driving)).toBeLessThan(0.002);
      expect(relativeError(uneven.driving, even.driving)).toBeLessThan(0.1);
      expect(relativeError(uneven.borne, uneven.driving)).toBeLessThan(0.1);
    },
  );

  it(
    'passes through an inlet and an outlet with no jump in pressure, and loses no volume',
    SLOW,
    async () => {
      const { result } = await runFlow(device, {
        mesh: box([30, 20], { max: [120, 2] }),
        fluid: { viscosity: 1e-4 },
        turbulence: { model: 'spalart-allmaras' },
        boundaries: [
          { name: 'inlet', group: 'xmin', velocity: [1, 0] },
          { name: 'outlet', group: 'xmax', type: 'outlet' },
        ],
        probes: [
          [100, 0],
          [88, 1],
          [104, 1],
        ],
      });
      const [wall, upstream, downstream] = result.probes;
      expect(relativeError(downstream.pressure, upstream.pressure / 2)).toBeLessThan(0.02);
      expect(relativeError(downstream.pressure / 16, wall.wallShear[0])).toBeLessThan(0.05);
      expect(relativeError(result.volumeFlow.inlet, 2)).toBeLessThan(0.02);
      expect(result.volumeFlow.inlet + result.volumeFlow.outlet).toBeCloseTo(0, 7);
    },
  );

  it('converges on a plate with cells 10⁴ times as long as they are high', SLOW, async () => {
    const outcome = await runFlow(device, flatPlate([34, 24], [0.016, 8e-6], 'spalart-allmaras', 'resolved'));
    expect(outcome.result.steps).toBeLessThan(60);
    expect(relativeError(frictionOf(outcome), 0.002705)).toBeLessThan(0.03);
  });
});
