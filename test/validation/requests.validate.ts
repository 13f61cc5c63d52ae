/** Every route of openapi.yaml, with odd ids, queries, headers and bodies: none may be answered as a fault of the server. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { randomField } from '../lattice/formats/plain-field.js';
import { nerscFile } from '../lattice/formats/plain-files.js';
import { damagedText } from '../parsers/damage.js';
import { changed, valuesOf } from '../parsers/schemas.js';
import { measuring, quenchedJob } from '../support/command.js';
import { TOKEN, useService } from '../support/service.js';

const RUNS = Number(process.env.ERGODIC_PARSER_SCALE || 100);
const SEED = Number(process.env.ERGODIC_PARSER_SEED || 2);

const API = parse(readFileSync(new URL('../../openapi.yaml', import.meta.url), 'utf8'), {
  maxAliasCount: -1,
});

function inlined(schema) {
  if (typeof schema !== 'object' || schema === null) return schema;
  if (Array.isArray(schema)) return schema.map(inlined);
  if (schema.$ref) return inlined(API.components.schemas[schema.$ref.split('/').at(-1)]);
  const entries = Object.entries(schema).map(([key, part]) => [
    key === 'oneOf' ? 'anyOf' : key,
    inlined(part),
  ]);
  return Object.fromEntries(entries);
}

/** Those that would end what the others work on are left out. */
const ROUTES = Object.entries(API.paths)
  .flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({ path, method, ...route })),
  )
  .filter(({ path, method }) => method !== 'delete' && !/(cancel|replace)$/.test(path));

// The database may have to be made first.
vi.setConfig({ hookTimeout: 240_000 });
const service = useService();
const ids: Record<string, string> = {};
let bodies: Record<string, object>;

async function created(path: string, body: object) {
  const response = await service.post(path).send(body);
  expect(response.status, response.text).toBeLessThan(300);
  return response.body;
}

beforeAll(async () => {
  const job = quenchedJob();
  const campaign = {
    job,
    sweep: { 'gauge.beta': [5.6, 5.7] },
    until: { observable: 'plaquette', error: 0.1 },
  };
  ids.files = (await created('/v1/files', nerscFile(randomField([4, 4, 4, 4])))).id;
  const ensemble = { spec: job.spec, configurations: [{ file: ids.files }] };
  ids.ensembles = (await created('/v1/ensembles', ensemble)).ensembleId;
  ids.jobs = (await created('/v1/jobs', job)).id;
  ids.campaigns = (await created('/v1/campaigns', campaign)).id;
  bodies = {
    '/v1/jobs': job,
    '/v1/campaigns': campaign,
    '/v1/campaigns/{id}/points': { sweep: { 'gauge.beta': [5.8] } },
    '/v1/ensembles': ensemble,
    '/v1/ensembles/{id}/configurations': { configurations: ensemble.configurations },
    '/v1/analyses': { type: 'fit', campaign: ids.campaigns, x: 'gauge.beta', observable: 'plaquette' },
  };
});

const USUAL = {
  name: 'plaquette',
  observable: 'variance(plaquette)',
  n: '0',
  cursor: Buffer.from('key 1').toString('base64url'),
  lattice: '4x4x4x4',
  beta: '5.6..5.8',
  format: 'csv',
  range: 'bytes=0-9',
  accept: 'text/csv;q=0.9, */*',
  'last-event-id': '1-2',
};

function textFor({ name, schema }, path: string): fc.Arbitrary<string> {
  const usual = name === 'id' ? (ids[path.split('/')[2]] ?? ids.jobs) : (USUAL[name] ?? '1');
  // It would only make the answer late.
  if (name === 'wait') return fc.constant('0');
  return fc.oneof(
    { weight: 2, arbitrary: fc.constant(usual) },
    damagedText(usual),
    valuesOf(schema).map(String),
  );
}

const encoded = (text: string) => encodeURIComponent(text.toWellFormed());
const HEADERS = ['range', 'accept'].map((name) => ({ name, in: 'header', schema: { type: 'string' } }));

function requestsTo({ path, parameters = [], requestBody }) {
  const texts = (place: string) => {
    const chosen = [...parameters, ...HEADERS].filter((parameter) => parameter.in === place);
    const entries = chosen.map((parameter) => [parameter.name, textFor(parameter, path)]);
    const all = fc.record(Object.fromEntries(entries)).map(Object.entries);
    return place === 'path'
      ? all
      : all.chain((given) => fc.subarray(given, { maxLength: Math.min(2, given.length) }));
  };
  const schema = inlined(requestBody?.content['application/json']?.schema);
  const body = bodies[path] && schema ? changed(schema, bodies[path]) : schema && valuesOf(schema);
  return fc.record({
    url: fc.tuple(texts('path'), texts('query')).map(([parts, query]) => {
      const filled = parts.reduce((url, [name, text]) => url.replace(`{${name}}`, encoded(text)), path);
      return `${filled}?${query.map(([name, text]) => `${name}=${encoded(text)}`).join('&')}`;
    }),
    headers: texts('header').map((given) =>
      given.map(([name, text]) => [name, text.replace(/[^ -~]/g, '?').slice(0, 2000)]),
    ),
    body: body?.map((value) => JSON.stringify(value)) ?? fc.constant(undefined),
  });
}

it.each(ROUTES)('$method $path copes with any request', async (route) => {
  const property = fc.asyncProperty(fc.noBias(requestsTo(route)), async ({ url, headers, body }) => {
    const response = await fetch(service.api.url + url, {
      method: route.method,
      headers: [['authorization', `Bearer ${TOKEN}`], ...headers],
      body,
    });
    const isEndless = response.headers.get('content-type')?.includes('event-stream');
    const text = await (isEndless ? response.body.cancel() : response.text());
    expect(response.status, text).toBeLessThan(500);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});

it('takes no path on the server for a file', async () => {
  const matrix = fileURLToPath(new URL('../../examples/convection-diffusion.mtx', import.meta.url));
  for (const file of [matrix, `file://${matrix}`, 'examples/convection-diffusion.mtx', `${ids.files}/..`]) {
    const jobs = [
      measuring(file),
      { kind: 'linear.solve', spec: { matrix: { file } } },
      { kind: 'nbody.analyse', spec: { particles: { file: [file, file] } } },
    ];
    for (const job of jobs) {
      const { status, text } = await service.post('/v1/jobs').send(job);
      expect([status, text]).toEqual([400, expect.stringContaining('is not the id of a stored file')]);
    }
  }
});
