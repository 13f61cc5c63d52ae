import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { loadJob } from '../../cli/job-file/load.js';
import { parseJob } from '../../src/kinds/job.js';
import { jobReference } from '../../src/kinds/job-reference.js';
import { KINDS } from '../../src/kinds/registry.js';
import { packagePath } from '../../src/platform/package-root.js';

it('has a current docs/jobs.md (if not, run `npm run references`)', () => {
  expect(readFileSync(packagePath('docs/jobs.md'), 'utf8')).toBe(jobReference());
});

it.each(KINDS)('accepts the example of $name', ({ name, example }) => {
  expect(parseJob({ kind: name, spec: example }).spec).toMatchObject(example);
});

const examples = readdirSync(packagePath('examples')).filter((file) => /\.(json|yaml)$/.test(file));

it.each(examples)('accepts examples/%s', async (file) => {
  expect((await loadJob(packagePath(`examples/${file}`))).job.tags).toContain('example');
});
