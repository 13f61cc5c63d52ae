/** Takes passwords, tokens and keys out of text: those that this process knows, and whatever looks like one. */

export const HIDDEN = '[hidden]';

const SECRET_SETTINGS = [
  'ERGODIC_TOKEN',
  'PGPASSWORD',
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
];
const URL_SETTINGS = ['DATABASE_URL', 'REDIS_URL', 'ERGODIC_FILES'];

/** A shorter one may be a common word, which the gaps in a log would give away. Only the shapes find it. */
const SHORTEST_KNOWN_SECRET = 8;

/** To the last @, since a password may hold an unescaped / or @. */
const PASSWORD_IN_URL = /(:\/\/[^\s:/]{0,256}:)(\S{1,1024})(?=@)/g;

/** The first group of each stays, and the rest goes. */
const SHAPES = [
  PASSWORD_IN_URL,
  /(\bBearer +)[\w.~+/=-]{8,}/gi,
  /((?:password|secret|token|signature|credential|access_?key(?:_?id)?)=)[^\s&,;"']+/gi,
  /(<(?:AWSAccessKeyId|SignatureProvided|Token-0)>)[^<]+/g,
  /(x-amz-security-token: ?)\S+/gi,
  /(\berg_)[\w-]{16,}/g,
];

const SECRET_FIELD = /password|secret|authorization|cookie|credential|accesskey|(^|admin|session)token$/i;

/** The longest first, so that one which contains another goes whole. */
let known: string[] = [];

/** For a secret that comes from no setting, such as one read from a file. */
export function keepSecret(secret: string | undefined): void {
  if (secret === undefined || secret.length < SHORTEST_KNOWN_SECRET || known.includes(secret)) return;
  known = [...known, secret].sort((a, b) => b.length - a.length);
}

export function keepPasswordSecret(url: string | undefined): void {
  for (const [, , password = ''] of url?.matchAll(PASSWORD_IN_URL) ?? []) {
    keepSecret(password);
    try {
      keepSecret(decodeURIComponent(password));
    } catch {
      // With a stray %, the password is as it was written.
    }
  }
}

for (const name of SECRET_SETTINGS) keepSecret(process.env[name]);
for (const name of URL_SETTINGS) keepPasswordSecret(process.env[name]);

export function withoutSecrets(text: string): string {
  const rest = known.reduce((kept, secret) => kept.replaceAll(secret, HIDDEN), text);
  return SHAPES.reduce((kept, shape) => kept.replace(shape, `$1${HIDDEN}`), rest);
}

export function isSecretField(name: string): boolean {
  return SECRET_FIELD.test(name.replace(/[_-]/g, ''));
}
