/** The log of the API and the runners. Every line passes through `write` here, which removes the secrets. */
import { type Logger, pino, stdTimeFunctions } from 'pino';
import { InputError } from '../io/input-error.js';
import { messageOf } from '../io/message-of.js';
import { HIDDEN, isSecretField, withoutSecrets } from './secrets.js';

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
const FORMATS = ['json', 'text'] as const;
const REPEAT_TROUBLE_AFTER_MS = 60_000;

/** Controls, and the marks that reorder what follows them: a user's text must not forge lines or drive a terminal. */
const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
/** What a person at the terminal knows already. */
const FIELDS_OF_THE_PROCESS = ['pid', 'hostname'];

export type Log = Logger;

export interface LogOptions {
  /** By default, ERGODIC_LOG_LEVEL or `info`. */
  level?: (typeof LEVELS)[number];
  /** By default, ERGODIC_LOG_FORMAT, or else `text` on a terminal and `json` elsewhere. */
  format?: (typeof FORMATS)[number];
  /** Takes each line, with its line feed. By default, standard error does. */
  output?: (line: string) => void;
}

interface Entry {
  time: string;
  level: string;
  msg?: string;
  [field: string]: unknown;
}

function choiceFromEnvironment<Choice extends string>(name: string, choices: readonly Choice[]) {
  const setting = process.env[name]?.toLowerCase();
  if (!setting) return undefined;
  const choice = choices.find((one) => one === setting);
  if (choice) return choice;
  throw new InputError(`${name} must be one of ${choices.join(', ')}`);
}

/** Not pino's own form, which copies every property: a driver's error may hold its connection's settings. */
function describeError(error: unknown) {
  const { code, stack }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  return { message: messageOf(error), code, stack };
}

function hideSecrets(field: string, value: unknown): unknown {
  if (isSecretField(field)) return HIDDEN;
  return typeof value === 'string' ? withoutSecrets(value) : value;
}

function asText({ time, level, msg = '', ...fields }: Entry): string {
  const shown = Object.entries(fields).filter(([name]) => !FIELDS_OF_THE_PROCESS.includes(name));
  const pairs = shown.map(([name, value]) => {
    const isWord = typeof value === 'string' && /^[^\s"]+$/.test(value);
    return `${name}=${isWord ? value : JSON.stringify(value)}`;
  });
  return [`${time} ${level.padEnd(5)} ${msg}`, ...pairs].join('  ');
}

function escapeControl(control: string): string {
  return `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function toStandardError(line: string): void {
  process.stderr.write(line);
}

export function createLog(options: LogOptions = {}): Log {
  const {
    level = choiceFromEnvironment('ERGODIC_LOG_LEVEL', LEVELS) ?? 'info',
    format = choiceFromEnvironment('ERGODIC_LOG_FORMAT', FORMATS) ?? (process.stderr.isTTY ? 'text' : 'json'),
    output = toStandardError,
  } = options;

  function write(json: string): void {
    const entry = JSON.parse(json, hideSecrets) as Entry;
    const line = format === 'text' ? asText(entry) : JSON.stringify(entry);
    output(`${line.replace(CONTROLS, escapeControl)}\n`);
  }

  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    { write },
  );
}

/** An outage fails every routine in every round, so each message is written once a minute at most. */
export function troubleLog(log: Log): (error: unknown) => void {
  const recent = new Set<string>();
  return (error) => {
    const message = messageOf(error).replace(/\s+/g, ' ');
    if (recent.has(message)) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), REPEAT_TROUBLE_AFTER_MS).unref();
    log.warn(error instanceof Error && log.isLevelEnabled('debug') ? { err: error } : {}, message);
  };
}
