#!/usr/bin/env node
/**
 * The `ergodic` command. `run` needs over a thousand modules, which take Node a second to load one by one, so
 * scripts/bundle.js joins them in a few files.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';

const DIST = new URL('..', import.meta.url);
const BUNDLE = new URL('bundle/run.js', DIST);
/** The modules in it, by their paths in dist/. It is written last. */
const CONTENTS = new URL('bundle/contents.json', DIST);

/** In a checkout, the compiler may have run since. */
function isBundleCurrent(): boolean {
  const changedAt = (file: URL) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const bundledAt = changedAt(CONTENTS);
  if (bundledAt === Infinity) return false;
  if (!existsSync(new URL('../tsconfig.json', DIST))) return true;
  const modules = JSON.parse(readFileSync(CONTENTS, 'utf8')) as string[];
  return modules.every((module) => changedAt(new URL(module, DIST)) <= bundledAt);
}

await (process.argv[2] === 'run' && isBundleCurrent() ? import(BUNDLE.href) : import('./verbs.js'));
