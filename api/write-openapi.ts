/** `npm run openapi`: brings openapi.yaml up to date with the schemas. */
import { writeFile } from 'node:fs/promises';
import { packagePath } from '../src/platform/package-root.js';
import { buildApp } from './app.js';
import { openApiYaml } from './openapi.js';

await writeFile(packagePath('openapi.yaml'), openApiYaml(await buildApp()));
