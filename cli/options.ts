/** The flags and arguments that several verbs take. */
import { Argument, InvalidArgumentError, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../src/compute/description.js';
import { TABLE_FORMATS } from '../src/io/table.js';

export type DeviceChoice = 'auto' | BackendName;

export interface RunnerFlags {
  device: DeviceChoice;
  slots?: number;
  jobsPerSlot?: number;
  ranks?: number;
  nodes?: number;
  launcher?: string;
}

export function jobArgument(): Argument {
  return new Argument('<job>', 'a job file in JSON or YAML, or - for standard input');
}

export function idArgument(of: string): Argument {
  return new Argument('<id>', `that of ${of}; its first digits are enough`);
}

export function formatOption(description: string): Option {
  return new Option('--format <format>', description).choices(TABLE_FORMATS);
}

export function deviceOption(): Option {
  return new Option('--device <backend>', 'where to compute; auto takes the best one found')
    .choices(['auto', ...BACKEND_NAMES])
    .default('auto');
}

function slotsOption(): Option {
  const description = 'how many jobs run at once, dealt out over the devices (default: a slot for each)';
  return new Option('--slots <n>', description).argParser(wholeNumber(1, 1024));
}

function jobsPerSlotOption(): Option {
  const description = 'how many small jobs may share a slot (default: several on a whole cuda GPU, else 1)';
  return new Option('--jobs-per-slot <n>', description).argParser(wholeNumber(1, 64));
}

export function ranksOption(description: string): Option {
  return new Option('--ranks <n>', description).argParser(count);
}

export function launcherOption(): Option {
  const description =
    'what starts the ranks, such as "srun --mpi=pmix" (default: ERGODIC_LAUNCHER, or mpirun)';
  return new Option('--launcher <command>', description);
}

/** Those of `runner` and `up`. */
export function runnerOptions(): Option[] {
  const nodes = 'how many nodes like this one the launcher can use, with this one (default: 1)';
  return [
    deviceOption(),
    slotsOption(),
    jobsPerSlotOption(),
    ranksOption('the most ranks that it starts for a job (default: one for each GPU, or on cpu each core)'),
    new Option('--nodes <n>', nodes).argParser(count),
    launcherOption(),
  ];
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON document on standard output');
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** An unset shell variable must not turn into the current folder. */
export function folderName(text: string): string {
  if (text === '') throw new InvalidArgumentError('Name a folder.');
  return text;
}

export const count = wholeNumber(1, 2 ** 31 - 1);

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Give a number above 0, such as 1e-4.');
}

/** For a flag that may be given several times. */
export function repeated<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] = []): Value[] => [...earlier, parse(text)];
}

export function assignment(text: string): [name: string, value: string] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [text.slice(0, equals), text.slice(equals + 1)];
}

const UNIT_SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };
const NUMBER = String.raw`\d+(?:\.\d+)?`;

/** As people write a duration, then as Slurm does with days, and without. */
const DURATION_FORMS = [
  new RegExp(
    `^(?:(?<d>${NUMBER})d(?:ays?)?)?(?:(?<h>${NUMBER})h(?:ours?|rs?)?)?` +
      `(?:(?<m>${NUMBER})m(?:in(?:ute)?s?)?)?(?:(?<s>${NUMBER})s(?:ec(?:ond)?s?)?)?$`,
  ),
  /^(?<d>\d+)-(?<h>\d+)(?::(?<m>\d+)(?::(?<s>\d+))?)?$/,
  /^(?:(?<h>\d+):)?(?<m>\d+):(?<s>\d+)$/,
  new RegExp(`^(?<s>${NUMBER})$`),
];

/** In seconds. */
export function timeSpan(text: string): number {
  const compact = text
    .trim()
    .toLowerCase()
    .replace(/\s+(?=[a-z])|(?<=[a-z])\s+/g, '');
  if (compact === 'unlimited' || compact === 'infinite') return Infinity;
  const parts = DURATION_FORMS.map((form) => form.exec(compact)?.groups).find(Boolean) ?? {};
  let seconds = 0;
  for (const [unit, length] of Object.entries(UNIT_SECONDS)) seconds += length * Number(parts[unit] ?? 0);
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError(
    'Give a time above 0, such as 90s, 15m, 1h30m or 2d, or as Slurm does: MM:SS, HH:MM:SS or D-HH:MM:SS.',
  );
}
