/** Joins the compiled modules of `ergodic run` in dist/bundle/. cli/main.ts says why, and when they are used. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const DIST = fileURLToPath(new URL('../dist', import.meta.url));
const FOLDER = join(DIST, 'bundle');
/** The libraries of many small files. The others stay where they are, as some have native parts. */
const JOINED = /^(typebox|ajv|yaml)(\/|$)/;

const isOurs = (path) => !relative(DIST, path).startsWith('..');

rmSync(FOLDER, { recursive: true, force: true });
const { output } = await build({
  input: { run: join(DIST, 'cli', 'run-alone.js') },
  platform: 'node',
  external: (name, importer) =>
    importer !== undefined && isOurs(importer) && /^[\w@]/.test(name) && !JOINED.test(name),
  // Errors and functions go by their names, which the joining must not change.
  output: { dir: FOLDER, format: 'esm', keepNames: true, comments: { legal: true, jsdoc: false } },
});
const joined = output.flatMap(({ moduleIds = [] }) => moduleIds);

const libraries = new Set(joined.flatMap((path) => /.*node_modules\/[^/]+/.exec(path) ?? []));
const licences = [...libraries].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${basename(folder)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
});
writeFileSync(join(FOLDER, 'LICENSES.txt'), licences.join('\n\n'));

const modules = joined.filter(isOurs);
writeFileSync(join(FOLDER, 'contents.json'), JSON.stringify(modules.map((path) => relative(DIST, path))));
