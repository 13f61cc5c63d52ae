import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quenchedJob, workspace } from '../../support/command.js';

test.runIf(existsSync('/dev/full'))(
  'a full disk ends a run with the remedy, and it goes on later',
  async () => {
    const { at, write, ergodic } = workspace();
    write('job.json', quenchedJob({ saveEvery: 2 }));
    // Every write to this device fails with ENOSPC. The run removes its draft, and so the link.
    mkdirSync(at('out'));
    symlinkSync('/dev/full', at('out', '.configuration-000006.ildg.partial'));
    const run = () => ergodic(['run', 'job.json', '--device', 'cpu', '--out', 'out', '--json']);

    const failed = await run();
    expect(failed.status).toBe(1);
    expect(failed.json().error.message).toMatch(/disk or quota of out is full.*--out out/);
    expect(failed.json().files).toMatchObject([{ name: 'configuration-000004.ildg' }]);

    const resumed = await run();
    expect([resumed.status, resumed.stderr]).toEqual([0, expect.stringContaining('Resuming after step 4.')]);
    expect(resumed.json().observables.plaquette.steps).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect(resumed.json().files).toHaveLength(3);
  },
);
