/** `npm run references`: brings openapi.yaml and docs/jobs.md up to date with the schemas. */
import { writeFile } from 'node:fs/promises';
import { jobReference } from '../src/kinds/job-reference.js';
import { packagePath } from '../src/platform/package-root.js';
import { buildApp } from './app.js';
import { openApiYaml } from './openapi.js';

await writeFile(packagePath('openapi.yaml'), openApiYaml(await buildApp()));
await writeFile(packagePath('docs/jobs.md'), jobReference());
