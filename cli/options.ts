/** The flags and arguments that several verbs take. */
import { Argument, InvalidArgumentError, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../src/compute/description.js';

export type DeviceChoice = 'auto' | BackendName;

export function jobArgument(): Argument {
  return new Argument('<job>', 'a job file in JSON or YAML, or - for standard input');
}

export function deviceOption(): Option {
  return new Option('--device <backend>', 'where to compute; auto takes the best one found')
    .choices(['auto', ...BACKEND_NAMES])
    .default('auto');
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
