import { parquetReadObjects } from 'hyparquet';
import { beforeAll, describe, expect, it } from 'vitest';
import { quenchedJob } from '../support/command.js';
import { TOKEN, useService } from '../support/service.js';

const service = useService();
const sql = async (text: string, values: unknown[] = []) =>
  (await service.platform.pool.query(text, values)).rows;
const rowsAt = async (path: string) => (await service.get(`/v1${path}`).expect(200)).body.items;

/** Stores what a runner would have: `series` has an SQL formula in `step` for each observable. */
async function measure(jobId: string, series: Record<string, string>, steps: number, checkpoint = steps) {
  for (const [name, formula] of Object.entries(series)) {
    await sql(
      `WITH made AS (INSERT INTO series (job_id, name) VALUES ($1, $2) RETURNING id)
       INSERT INTO measurements SELECT id, step, ${formula} FROM made, generate_series(1, $3::int) AS step`,
      [jobId, name, steps],
    );
  }
  await sql('UPDATE jobs SET step = $2, checkpoint_step = $3 WHERE id = $1', [jobId, steps, checkpoint]);
}

async function chain(beta: number, fields = {}, spec = {}) {
  return service.client.submit(quenchedJob({ gauge: { beta }, ...spec }, fields));
}

describe('a job', () => {
  let id: string;
  beforeAll(async () => {
    ({ id } = await chain(5.1, { name: '=cmd|"/c" ../β\'' }));
    await measure(
      id,
      { plaquette: '-step / 3::float8', 'pion.0': "'-0'::float8", 'pion.1': "'NaN'::float8" },
      3,
      2,
    );
  });

  it('is exported whole, with its name harmless in the cells and in the header', async () => {
    const { text, headers } = await service
      .get(`/v1/jobs/${id}/export?format=csv&observable=plaquette`)
      .expect(200);
    const name = `"'=cmd|""/c"" ../β'"`;
    expect(text.split('\n')).toEqual([
      'jobId,jobName,observable,step,value,thermalization',
      `${id},${name},plaquette,1,${-1 / 3},true`,
      `${id},${name},plaquette,2,${-2 / 3},true`,
      `${id},${name},plaquette,3,-1,false`,
      '',
    ]);
    expect(headers['content-disposition']).toBe(
      `attachment; filename="cmd-c-_.csv"; filename*=UTF-8''cmd-c-%CE%B2.csv`,
    );
  });

  it('gives every component of an observable, to the bit', async () => {
    const chunks = [];
    for await (const chunk of service.client.export(id, { format: 'parquet', observables: ['pion'] }))
      chunks.push(chunk);
    const rows = await parquetReadObjects({ file: new Uint8Array(Buffer.concat(chunks)).buffer });
    expect(rows.map(({ value }) => value)).toEqual([-0, -0, -0, NaN, NaN, NaN]);
  });

  it.each([
    ['text/csv;q=0.5, application/x-ndjson', 'application/x-ndjson'],
    ['text/csv', 'text/csv'],
    ['text/html, */*', 'application/json'],
  ])('answers Accept: %s with %s', async (accept, type) => {
    expect((await service.get(`/v1/jobs/${id}/export`).set('accept', accept)).type).toBe(type);
  });

  it.each([
    ['observable=plaquette,plaq', 'the known ones are plaquette, pion.0, pion.1'],
    ['format=xlsx', 'parquet'],
    ['observables=pion', 'observable'],
  ])('refuses ?%s', async (query, hint) => {
    expect((await service.get(`/v1/jobs/${id}/export?${query}`).expect(400)).body.detail).toContain(hint);
  });
});

describe('an ensemble', () => {
  let ensembleId: string, short: string, long: string, other: string;
  beforeAll(async () => {
    const jobs = [await chain(5.2), await chain(5.2, {}, { trajectories: 9 }), await chain(5.2, { seed: 8 })];
    [short, long, other] = jobs.map(({ id }) => id);
    ensembleId = jobs[0].ensembleId!;
    await measure(short, { plaquette: 'step', polyakovAbs: '10 * step' }, 3);
    await measure(long, { plaquette: 'step' }, 6, 4);
    await measure(other, { plaquette: '-step' }, 3);
  });
  const expected = () => [
    ...[1, 2, 3, 4].map((step) => [long, 'plaquette', step, step <= 2]),
    ...[1, 2, 3].map((step) => [other, 'plaquette', -step, step <= 2]),
    ...[1, 2, 3].map((step) => [short, 'polyakovAbs', 10 * step, step <= 2]),
  ];
  const essentials = (row) => [row.jobId, row.observable, row.value, row.thermalization];

  it('has each chain once, up to its checkpoint, with the physics', async () => {
    const rows = await rowsAt(`/ensembles/${ensembleId}/export`);
    expect(rows.map(essentials)).toEqual(expected());
    expect(rows[0]).toMatchObject({ 'gauge.beta': 5.2, lattice: '[4,4,4,4]' });
  });

  it("keeps the warning in a formula's table", async () => {
    const { warning } = await service.client.ensembles.observable(ensembleId, 'plaquette^2');
    expect(warning).toContain('too short');
    const { text } = await service.get(`/v1/ensembles/${ensembleId}/observables/plaquette^2?format=csv`);
    expect(text).toContain(warning);
  });

  it('has the same rows in SQL, and in the export of everything', async () => {
    const inView = await sql(
      `SELECT job_id AS "jobId", observable, value, thermalization FROM counted_measurements
       WHERE ensemble_id = $1 AND (spec #>> '{gauge,beta}')::float8 = 5.2`,
      [ensembleId],
    );
    const inAll = (await rowsAt('/export')).filter((row) => row.ensembleId === ensembleId);
    for (const rows of [inView, inAll]) expect(rows.map(essentials).sort()).toEqual(expected().sort());
  });

  it('marks the thermalisation that its average detects', async () => {
    const job = await chain(5.3, { tags: ['drifting'] }, { thermalization: 0 });
    await measure(job.id, { plaquette: '50 * exp(-step / 5.0) + sin(step * step)' }, 400);
    const { mean, samples } = await service.client.observable(job.id, 'plaquette');
    expect(samples).toBeLessThan(400);
    for (const path of [
      `/ensembles/${job.ensembleId}/export`,
      `/jobs/${job.id}/export`,
      '/export?tag=drifting',
    ]) {
      const kept = (await rowsAt(path)).filter((row) => !row.thermalization);
      expect(kept).toHaveLength(samples);
      expect(kept.reduce((sum, { value }) => sum + value, 0) / samples).toBeCloseTo(mean!, 12);
    }
  });
});

it("gives each row of a campaign its point's parameters, over REST and in SQL", async () => {
  const document = { name: 'scan', job: quenchedJob(), sweep: { 'gauge.beta': [5.4, 5.5] }, replicas: 2 };
  const { id } = await service.client.campaigns.submit(document);
  for (const job of await service.client.jobs({ campaign: id })) {
    await measure(job.id, { plaquette: `${10 * job.campaign!.point + job.campaign!.replica}` }, 1);
  }
  const expected = [
    [5.4, 0, 0],
    [5.4, 1, 1],
    [5.5, 0, 10],
    [5.5, 1, 11],
  ];
  const rows = await rowsAt(`/campaigns/${id}/export?observable=plaquette`);
  expect(rows.map((row) => [row['gauge.beta'], row.replica, row.value])).toEqual(expected);
  const inView = await sql(
    "SELECT parameters -> 'gauge.beta', replica, value FROM counted_measurements WHERE campaign_name = 'scan' ORDER BY value",
  );
  expect(inView.map(Object.values)).toEqual(expected);
});

it("gives a job's ranks in the export of everything, and in SQL", async () => {
  const job = await chain(5.35, { tags: ['split'], ranks: 2 });
  await measure(job.id, { plaquette: 'step' }, 1);
  expect(await rowsAt('/export?tag=split')).toMatchObject([{ jobId: job.id, ranks: 2 }]);
  for (const view of ['job_overview', 'counted_series', 'counted_measurements'])
    expect(await sql(`SELECT ranks FROM ${view} WHERE job_id = $1`, [job.id])).toEqual([{ ranks: 2 }]);
});

describe('a long export', () => {
  const STEPS = 250_010;
  let id: string;
  beforeAll(async () => {
    ({ id } = await chain(5.6, { name: 'long'.repeat(50) }));
    await measure(id, { plaquette: 'step' }, STEPS);
  });

  it('goes on from one page of a series to the next', async () => {
    const chunks = [];
    for await (const chunk of service.client.export(id, { format: 'parquet' })) chunks.push(chunk);
    const file = new Uint8Array(Buffer.concat(chunks)).buffer;
    const rows = await parquetReadObjects({ file, columns: ['value'], rowStart: STEPS - 20 });
    expect(rows.map(({ value }) => value)).toEqual(
      Array.from({ length: 20 }, (_, index) => STEPS - 19 + index),
    );
  });

  it('holds no transaction for a stalled client, and breaks off visibly when its job is deleted', async () => {
    const url = `${service.api.url}/v1/jobs/${id}/export?format=csv`;
    const response = await fetch(url, { headers: { authorization: `Bearer ${TOKEN}` } });
    const reader = response.body!.getReader();
    for (let bytes = 0; bytes < 1000;) bytes += (await reader.read()).value!.length;
    const busy = await sql(
      "SELECT FROM pg_stat_activity WHERE state <> 'idle' AND query LIKE '%wanted' || '.last_step%'",
    );
    expect(busy).toEqual([]);

    await service.client.cancel(id);
    await service.client.delete(id);
    await expect(async () => {
      while (!(await reader.read()).done);
    }).rejects.toThrow('terminated');
  });
});
