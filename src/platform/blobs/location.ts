/** What ERGODIC_FILES says: `postgres`, a folder, or `s3://BUCKET/PREFIX`. */
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../io/input-error.js';

export const POSTGRES = 'postgres';

export interface S3Location {
  kind: 's3';
  bucket: string;
  /** Empty, or ends with a slash. */
  prefix: string;
  /** Without it, Amazon's. */
  endpoint?: string | undefined;
  region?: string | undefined;
}

export type OutsideLocation = { kind: 'folder'; path: string } | S3Location;
export type Location = { kind: 'postgres' } | OutsideLocation;

const S3_ADDRESS = /^s3:\/\/(?<bucket>[\w.-]+)(?<path>(?:\/[\w.=-]*)*)(?:\?(?<query>.*))?$/i;

/** The setting is never quoted, since a mistaken one may hold a secret. */
function refusal(detail: string): InputError {
  return new InputError(`ERGODIC_FILES must be postgres, a folder, or s3://BUCKET/PREFIX${detail}`);
}

function endpointOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError("S3's endpoint must look like https://HOST[:PORT], with no credentials in it");
  }
  return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
}

function parseS3(text: string, environment: NodeJS.ProcessEnv): S3Location {
  const { bucket, path = '', query } = S3_ADDRESS.exec(text)?.groups ?? {};
  const names = path.split('/').filter(Boolean);
  if (!bucket || [bucket, ...names].some((name) => /^\.+$/.test(name))) {
    throw refusal(
      ', in letters, digits and . _ - only. Credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY',
    );
  }
  const { endpoint, region, ...others } = Object.fromEntries(new URLSearchParams(query));
  if (Object.keys(others).length > 0) throw refusal(', which takes only ?endpoint= and ?region=');
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = environment;
  const address = endpoint || AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL;
  const regionName = region || AWS_REGION || AWS_DEFAULT_REGION || undefined;
  if (!/^[\w-]*$/.test(regionName ?? ''))
    throw new InputError("S3's region must be a name such as eu-central-1");
  const prefix = names.map((name) => `${name}/`).join('');
  return {
    kind: 's3',
    bucket,
    prefix,
    endpoint: address ? endpointOf(address) : undefined,
    region: regionName,
  };
}

export function parseLocation(setting: string, environment: NodeJS.ProcessEnv = {}): Location {
  const text = setting.trim();
  if (/^postgres(ql)?$/i.test(text)) return { kind: 'postgres' };
  if (/^s3:/i.test(text)) return parseS3(text, environment);
  if (text.startsWith('file:///')) return { kind: 'folder', path: resolve(fileURLToPath(text)) };
  if (text === '' || /^[a-z][a-z0-9+]*:/i.test(text)) throw refusal('');
  if (text.startsWith('~')) throw refusal(". Write the folder's full path, without ~");
  return { kind: 'folder', path: resolve(text) };
}

/** What `parseLocation` reads back with no environment. */
export function formatLocation(location: Location): string {
  if (location.kind === 'postgres') return POSTGRES;
  if (location.kind === 'folder') return location.path;
  const { bucket, prefix, endpoint, region } = location;
  const query = [endpoint && `endpoint=${endpoint}`, region && `region=${region}`].filter(Boolean).join('&');
  return `s3://${bucket}/${prefix}${query && `?${query}`}`;
}
