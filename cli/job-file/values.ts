/** Values of a spec that are typed on the command line. */
import { InputError } from '../../src/io/input-error.js';
import { quoted } from '../../src/io/quoted.js';
import type { Json, JsonObject } from '../../src/kinds/kind.js';
import { DEEPEST_NESTING, TOO_DEEP } from './syntax.js';
import { parseYaml } from './yaml.js';

/** As a job file in YAML has it: `5.7`, `cold`, `[8, 8, 8, 16]`. */
export function parseValue(text: string, flag: string): Json {
  try {
    return parseYaml(text) as Json;
  } catch {
    throw new InputError([
      { field: flag, message: `${quoted(text)} is no value such as 5.7, cold or [8,8,8,16]` },
    ]);
  }
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  return typeof value === 'object' && value !== null ? (value as JsonObject)[key] : undefined;
}

function patched(patch: Json | undefined, original: Json | undefined, path: string[], value: Json): Json {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  // A merge patch replaces a list whole, so it must repeat the other items.
  const whole = patch ?? (Array.isArray(original) ? (original as Json[]) : {});
  const child = patched(childOf(whole, key), childOf(original, key), rest, value);
  if (!Array.isArray(whole)) return { ...(whole as JsonObject), [key]: child };
  if (/^\d+$/.test(key) && Number(key) < whole.length) return (whole as Json[]).with(Number(key), child);
  throw new InputError([
    { field: '--set', message: `${quoted(key)} is no index into a list of ${whole.length}` },
  ]);
}

/** The JSON merge patch (RFC 7386) that sets these dotted paths of `spec`. */
export function patchOf(spec: JsonObject, settings: readonly [path: string, text: string][]): JsonObject {
  let patch: Json = {};
  for (const [path, text] of settings) {
    const keys = path.split('.');
    if (keys.length > DEEPEST_NESTING) throw new InputError([{ field: '--set', message: TOO_DEEP }]);
    patch = patched(patch, spec, keys, parseValue(text, '--set'));
  }
  return patch as JsonObject;
}
