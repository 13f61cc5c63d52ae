import { Argument, type Command, Option } from 'commander';
import type { ErgodicClient, IssuedToken, Role, TokenResource } from '../src/client/index.js';
import { InputError } from '../src/io/input-error.js';
import { ROLES } from '../src/platform/access/roles.js';
import { jsonOption } from './options.js';
import { listing, moment } from './output/format.js';
import { answer, say } from './output/terminal.js';
import { connect } from './service/connect.js';

type Tokens = Pick<ErgodicClient['tokens'], 'create' | 'list' | 'replace' | 'revoke'>;

interface Options {
  role?: Role;
  database?: boolean;
  json?: boolean;
}

/** Whoever can write to the database needs no token, and no running service. */
async function inDatabase<Answer>(work: (tokens: Tokens) => Promise<Answer>): Promise<Answer> {
  const { DATABASE_URL: url } = process.env;
  if (!url) throw new InputError('--database needs DATABASE_URL, which is not set');
  const { validated } = await import('../src/kinds/validation.js');
  const { newTokenSchema } = await import('../src/platform/access/resources.js');
  const { migrate } = await import('../src/platform/store/migrate.js');
  const { openStore } = await import('../src/platform/store/store.js');
  const { createToken, listTokens, replaceToken, revokeToken } = await import('../src/platform/tokens.js');
  const store = openStore(url);
  try {
    await migrate(store.pool);
    return await work({
      create: (request) => createToken(store, validated(newTokenSchema, request)),
      list: () => listTokens(store),
      replace: (name, replacement) => replaceToken(store, name, { ...replacement }),
      revoke: (name) => revokeToken(store, name),
    });
  } finally {
    await store.close();
  }
}

async function withTokens<Answer>({ database }: Options, work: (tokens: Tokens) => Promise<Answer>) {
  return database ? inDatabase(work) : work((await connect()).tokens);
}

/** Standard output has the secret alone, for `$(…)` or a file. */
function printIssued(issued: IssuedToken, { json }: Options): void {
  if (!json) say(`The token of ${issued.name}, with the role ${issued.role}. It is shown only this once:`);
  answer(json, issued, () => [issued.token]);
}

function tokenTable(tokens: TokenResource[]): string[] {
  return listing(tokens, {
    name: ({ name }) => name,
    role: ({ role }) => role,
    created: ({ createdAt }) => moment(createdAt),
    revoked: ({ revokedAt }) => moment(revokedAt),
  });
}

async function create(name: string, options: Options): Promise<void> {
  printIssued(await withTokens(options, (tokens) => tokens.create({ name, role: options.role })), options);
}

async function list(options: Options): Promise<void> {
  const items = await withTokens(options, (tokens) => tokens.list());
  answer(options.json, { items }, () => tokenTable(items), 'There are no tokens.');
}

async function replace(name: string, options: Options): Promise<void> {
  printIssued(await withTokens(options, (tokens) => tokens.replace(name, { role: options.role })), options);
}

async function revoke(name: string, options: Options): Promise<void> {
  const revoked = await withTokens(options, (tokens) => tokens.revoke(name));
  answer(options.json, revoked, () => [`token ${revoked.name}: revoked`]);
}

export function registerToken(program: Command): void {
  const token = program.command('token').description('create, list, replace and revoke tokens');
  const name = new Argument('<name>', 'of a person or a script; it is shown as the owner of their jobs');
  const role = (description: string) => new Option('--role <role>', description).choices(ROLES);
  const verb = (command: string, description: string) =>
    token
      .command(command)
      .description(description)
      .option('--database', 'work on DATABASE_URL itself, with no token and no service')
      .addOption(jsonOption());

  verb('create', 'create a token, and print its secret')
    .addArgument(name)
    .addOption(role('what it may do; by default submit'))
    .action(create);
  verb('list', 'list the tokens, without their secrets').action(list);
  verb('replace', 'give a token a new secret; it keeps what it owns')
    .addArgument(name)
    .addOption(role('another role'))
    .action(replace);
  verb('revoke', 'revoke a token at once; its jobs go on').addArgument(name).action(revoke);
}
