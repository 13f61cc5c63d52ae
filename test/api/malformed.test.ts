/** Whatever a client sends, it is never the service that fails. ERGODIC_TEST_THOROUGHLY sends ten times as much. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { KINDS } from '../../src/kinds/registry.js';
import { endAttempt } from '../../src/platform/jobs/endings.js';
import { packagePath } from '../../src/platform/package-root.js';
import { beginAttempt } from '../support/attempts.js';
import { quenchedJob } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';
import { TOKEN, useService } from '../support/service.js';
import { isThorough } from '../support/thorough.js';

const service = useService();
const SEED = 20_250_107;
const runs = (count: number) => ({
  seed: SEED,
  numRuns: isThorough ? 10 * count : count,
  endOnFailure: true,
});

const { paths } = parse(readFileSync(packagePath('openapi.yaml'), 'utf8'));
const operations = Object.entries(paths)
  .filter(([path]) => path.startsWith('/v1') && !path.endsWith('/events'))
  .flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, parameters = [] }]) => {
      const query = parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name);
      return { path, method: method.toUpperCase(), operationId, query };
    }),
  );

const AWKWARD_TEXT = [
  ...[
    '',
    ' ',
    '\0',
    'a\0b',
    '\ud800',
    '💥',
    "'; --",
    '%',
    '\\',
    '{"',
    '*',
    '../..',
    '__proto__',
    'constructor',
  ],
  ...[
    '-1',
    '0',
    '1e999',
    '2147483648',
    '9'.repeat(30),
    '1..',
    '..',
    '1e999..2',
    '4x4',
    'NaN',
    'x'.repeat(900),
  ],
  ...['plaquette', 'plaquette/0', 'log(-plaquette)', '(((', 'gauge.beta', 'csv', 'parquet', 'true', 'job:/'],
];
const AWKWARD_NUMBERS = [0, -1, 0.5, 1, 3, 2 ** 31 - 1, 2 ** 31, 2 ** 53, 2 ** 63, 1e-320, 1e300, -1e300];
const text = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD_TEXT), weight: 5 },
  fc.string({ unit: 'binary' }),
);
const value = fc.oneof(
  { arbitrary: text, weight: 3 },
  { arbitrary: fc.constantFrom(...AWKWARD_NUMBERS), weight: 3 },
  fc.constantFrom(null, true, [], {}, undefined),
  fc.dictionary(text, fc.jsonValue({ maxDepth: 1 }), { maxKeys: 2 }),
  fc.array(fc.oneof(text, fc.constantFrom(...AWKWARD_NUMBERS)), { maxLength: 4 }),
);

/** What the store really holds, so that a request gets past its first check. */
const real = { jobs: '', campaigns: '', ensembles: '', files: '' };
/** Good bodies, by operation. */
let bodies: Record<string, object[]>;

/** Gives the chain what a runner would, so that there is something to export and analyse. */
async function completeChain(id: string) {
  const { attempt, sink } = await beginAttempt(service.platform, id);
  for (let step = 1; step <= 8; step++) await sink.stepped(step, { plaquette: 0.5 + (step % 3) / 100 });
  await sink.flush();
  await endAttempt(service.platform, attempt, {
    outcome: 'completed',
    result: {},
    spareSteps: 0,
    timings: [],
  });
  await service.platform.db.job.update({ where: { id }, data: { checkpointStep: 8 } });
}

async function stock() {
  const chain = quenchedJob({}, { seed: undefined });
  const job = await service.client.submit(chain);
  const campaign = await service.client.campaigns.submit({ job: chain, sweep: { 'gauge.beta': [5.6, 5.7] } });
  const { id: file } = await service.client.upload(
    Buffer.from('%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n'),
  );
  Object.assign(real, { jobs: job.id, campaigns: campaign.id, ensembles: job.ensembleId, files: file });

  await completeChain(job.id);

  const labels = { name: 'n', tags: ['t'], priority: 1, seed: 1 };
  const until = { observable: 'plaquette', error: 0.1, maxTrajectories: 100 };
  const imported = { configurations: [{ file, step: 1 }], chain: 'c', tags: ['t'] };
  const source = { campaign: campaign.id, observable: 'plaquette' };
  const fork = { ...labels, count: 1, spec: { trajectories: 2 } };
  const examples = KINDS.map(({ name: kind, example: spec }) => ({
    ...labels,
    checkpointEvery: 1,
    kind,
    spec,
  }));
  const withDefaults = [];
  for (const example of examples) {
    const document = JSON.parse(JSON.stringify(example, (key, member) => (key === 'file' ? file : member)));
    const stored = await service.client.submit(document).catch(() => document);
    withDefaults.push({ ...document, spec: stored.spec });
  }
  bodies = {
    submitJob: [
      ...withDefaults,
      { ...chain, after: [job.id] },
      quenchedJob({ start: { file: `job:${job.id}/x*` } }),
    ],
    submitCampaign: [
      {
        name: 'n',
        tags: ['t'],
        job: chain,
        sweep: { 'gauge.beta': [5.6] },
        replicas: 2,
        concurrency: 1,
        seed: 1,
        until,
      },
      { job: chain, points: [{ 'gauge.beta': 5.6, start: 'cold' }] },
    ],
    addToCampaign: [{ sweep: { 'gauge.beta': [5.9] }, replicas: 1 }],
    extendCampaign: [{ trajectories: 1 }, { until, concurrency: 2 }],
    extendJob: [{ trajectories: 1 }],
    forkJob: [{ ...fork, step: 1 }],
    forkConfiguration: [fork],
    importEnsemble: [{ ...imported, kind: chain.kind, spec: chain.spec }],
    importConfigurations: [imported],
    analyse: [
      {
        type: 'formula',
        ...source,
        formula: 'a',
        terms: [{ name: 'a', match: ['gauge.beta'], at: { 'lattice.0': '4' } }],
      },
      { type: 'integral', ...source, x: 'gauge.beta', rule: 'cubic', where: { 'lattice.0': 4 } },
      { type: 'fit', ...source, degree: 1, at: [5.6] },
      { type: 'reweight', ensemble: job.ensembleId, observable: 'plaquette', from: 5.6, to: 5.8, count: 3 },
    ],
    createToken: [{ name: 'n', role: 'read' }],
    replaceToken: [{ role: 'read' }],
  };
}

/** Every member of a document, at any depth, as its parent and its key. */
function membersOf(node): [parent: object, key: string][] {
  if (typeof node !== 'object' || node === null) return [];
  return Object.keys(node).flatMap((key) => [[node, key] as [object, string], ...membersOf(node[key])]);
}

const changes = fc.array(
  fc.record({ at: fc.nat(), value, key: fc.option(text, { freq: 2 }), renames: fc.nat(5) }),
  {
    minLength: 1,
    maxLength: 2,
  },
);

function spoilt(body: object, edits): string {
  const copy = structuredClone(body);
  for (const { at, value, key: newKey, renames } of edits) {
    const members = membersOf(copy);
    const [parent, key] = members[at % members.length] ?? [copy, 'x'];
    const isRenamed = renames === 0 && newKey !== null && !Array.isArray(parent);
    const member = {
      value: isRenamed ? parent[key] : structuredClone(value),
      enumerable: true,
      configurable: true,
    };
    Object.defineProperty(parent, isRenamed ? newKey : key, member);
  }
  return JSON.stringify(copy);
}

const escaped = (part: string) => encodeURIComponent(part.toWellFormed());

async function send(method: string, path: string, body?: string | Uint8Array, headers = {}) {
  const response = await fetch(service.api.url + path, {
    method,
    headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    body: method === 'GET' ? undefined : body,
  });
  const answer = await response.text();
  const request = `${method} ${path} ${JSON.stringify(headers)} ${body}: ${answer.slice(0, 300)}`;
  expect(response.status, request).toBeLessThan(500);
  if (!response.ok) expect(JSON.parse(answer), request).toMatchObject({ status: response.status });
  return { status: response.status, answer };
}

const realPath = (path: string) => path.replace(/(\w+)\/\{id\}/, (_, type) => `${type}/${real[type] ?? 'n'}`);

beforeAll(stock);

describe('the API never fails', () => {
  it('on a body that is wrong in one or two places', async () => {
    const cases = operations.flatMap((operation) =>
      (bodies[operation.operationId] ?? []).map((body) => ({ ...operation, body })),
    );
    const statuses = new Set();
    const property = fc.asyncProperty(fc.constantFrom(...cases), changes, async ({ path, body }, edits) => {
      statuses.add((await send('POST', realPath(path).replace('{n}', '1'), spoilt(body, edits))).status);
    });
    await fc.assert(property, runs(200));
    expect([...statuses]).toEqual(expect.arrayContaining([200, 201, 400]));
  });

  it('on odd ids, queries, headers and bytes', async () => {
    const header = fc.constantFrom(
      'accept',
      'content-type',
      'idempotency-key',
      'range',
      'if-range',
      'content-encoding',
    );
    const request = fc.record({
      operation: fc.constantFrom(
        ...operations.filter(({ operationId }) => !/^(delete|revoke)/.test(operationId)),
      ),
      isReal: fc.boolean(),
      part: text,
      query: fc.array(fc.tuple(fc.nat(), text), { maxLength: 2 }),
      headers: fc.dictionary(
        header,
        fc.oneof(fc.string(), fc.constantFrom('bytes=9-', 'bytes=-0', 'text/csv;q=x')),
        { maxKeys: 1 },
      ),
      body: fc.option(fc.oneof(fc.uint8Array(), fc.json()), { nil: undefined }),
    });
    const property = fc.asyncProperty(request, async ({ operation, isReal, part, query, headers, body }) => {
      const names = operation.query.length > 0 ? operation.query : ['stray'];
      const pairs = query.map(([index, given]) => `${names[index % names.length]}=${escaped(given)}`);
      const path = (isReal ? realPath(operation.path) : operation.path).replace(/\{\w+\}/g, () =>
        escaped(part),
      );
      await send(operation.method, `${path}?${pairs.join('&')}`, body, headers);
    });
    await fc.assert(property, runs(200));
  });
});

describe('a path on the server', () => {
  it('is no file input, and is answered the same whether or not it exists', async () => {
    const [present, absent] = [packagePath('examples', 'cavity.yaml'), join(scratchFolder(), 'absent')];
    let checked = 0;
    for (const { path, operationId } of operations) {
      for (const body of (bodies[operationId] ?? []).map((one) => JSON.stringify(one))) {
        if (!body.includes(real.files)) continue;
        const answers = [];
        for (const file of [present, absent, `file://${present}`]) {
          const { status, answer } = await send('POST', realPath(path), body.replaceAll(real.files, file));
          expect([status, answer]).toEqual([
            400,
            expect.stringMatching(/not the id of a stored file|must match/),
          ]);
          answers.push(JSON.parse(answer).errors.map(({ field }) => field));
        }
        expect(answers[0]).toEqual(answers[1]);
        checked++;
      }
    }
    expect(checked).toBeGreaterThanOrEqual(5);
  });
});
