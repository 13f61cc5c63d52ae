/** What the API allows one client. docs/access.md gives the reasons. */
import { isIP, isIPv4 } from 'node:net';
import { InputError } from '../src/io/input-error.js';

export const BODY_LIMIT = 2 ** 20;

export const DEFAULT_LIMITS = {
  /** Of one token, or where none is needed, of one address. */
  requestsPerSecond: 2000,
  /** Of one address: those that bring no token, or an unknown one. */
  failuresPerSecond: 100,
  /** Rates are averaged over this long, which leaves room for bursts. */
  windowSeconds: 10,
  /** Of one token. Streams count apart, so that a token that holds many can still cancel a job. */
  openRequests: 2000,
  openStreams: 1000,
  /** Of one token: the JSON bodies of its open requests. */
  openBodyBytes: 64 * BODY_LIMIT,
  connections: 10_000,
  /** For a request's headers to arrive, and again for its JSON body. */
  arrivalSeconds: 30,
  /** For which an upload or a download may move no byte. */
  stallSeconds: 300,
  /** For which the database may answer nothing, before new requests are told that it is down. */
  databaseSeconds: 5,
  /** Addresses and subnets, separated by commas, whose X-Forwarded-For is believed. */
  proxies: '',
};

export type Limits = typeof DEFAULT_LIMITS;

/** A setting of 0 lifts the limit. */
function limitFrom(name: string, byDefault: number): number {
  const setting = process.env[name]?.trim();
  if (!setting) return byDefault;
  if (/^\d{1,9}$/.test(setting)) return Number(setting) || Infinity;
  throw new InputError(`${name} must be a whole number, or 0 for no limit`);
}

function isSubnet(text: string): boolean {
  const [, address = '', bits = '1'] = /^([^/]+)(?:\/(\d+))?$/.exec(text.trim()) ?? [];
  const mostBits = isIPv4(address) ? 32 : 128;
  return isIP(address) !== 0 && Number(bits) >= 1 && Number(bits) <= mostBits;
}

function proxiesFrom(name: string): string {
  const setting = process.env[name]?.trim() ?? '';
  if (setting === '' || setting.split(',').every(isSubnet)) return setting;
  throw new InputError(`${name} must be addresses or subnets, such as 127.0.0.1,10.0.0.0/8`);
}

export function limitsFromEnvironment(): Limits {
  return {
    ...DEFAULT_LIMITS,
    requestsPerSecond: limitFrom('ERGODIC_RATE_LIMIT', DEFAULT_LIMITS.requestsPerSecond),
    openStreams: limitFrom('ERGODIC_STREAM_LIMIT', DEFAULT_LIMITS.openStreams),
    proxies: proxiesFrom('ERGODIC_PROXIES'),
  };
}
