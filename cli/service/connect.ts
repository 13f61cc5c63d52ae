/** The service that commands talk to, and what an id on the command line names there. */
import { ErgodicClient, type Identity } from '../../src/client/index.js';
import { InputError } from '../../src/io/input-error.js';
import { quoted } from '../../src/io/quoted.js';
import { say } from '../output/terminal.js';
import { locateService } from './local.js';

type Type = Identity['type'];

const either = new Intl.ListFormat('en', { type: 'disjunction' });

export async function connect(): Promise<ErgodicClient> {
  const { url, token, known } = await locateService();
  if (token) return new ErgodicClient({ url, token, onWait: ({ message }) => say(`Waiting: ${message}`) });
  if (known)
    throw new InputError('ERGODIC_URL is not that of your own `ergodic up`, so set ERGODIC_TOKEN too');
  throw new Error(
    'no service is running here. Start one with `ergodic up`, or set ERGODIC_URL and ERGODIC_TOKEN',
  );
}

export function looksLikeId(text: string): boolean {
  return /^[0-9a-f]{4}[0-9a-f-]{0,60}$/i.test(text);
}

/** The one thing of these types whose id begins with `prefix`. */
export async function resolveId<Wanted extends Type>(
  client: ErgodicClient,
  prefix: string,
  types: readonly Wanted[],
): Promise<{ type: Wanted; id: string }> {
  if (!looksLikeId(prefix)) {
    throw new InputError(
      `${quoted(prefix)} is no id: give at least its first 4 digits, as \`ergodic list\` shows`,
    );
  }
  const found = await client.identify(prefix);
  const [match, ...others] = found.filter(({ type }) => types.includes(type as Wanted));
  if (match && others.length === 0) return match as { type: Wanted; id: string };

  const names = found.map(({ type, id }) => `${type} ${id}`).join(', ');
  if (match) throw new InputError(`${prefix} begins several ids, so give more of it: ${names}`);
  throw new InputError(`there is no ${either.format(types)} ${prefix}${names && `, only ${names}`}`);
}

/** Connects, and resolves an id. */
export async function find<Wanted extends Type>(prefix: string, ...types: Wanted[]) {
  const client = await connect();
  return { client, ...(await resolveId(client, prefix, types)) };
}
