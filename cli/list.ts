import { Argument, type Command } from 'commander';
import type { ErgodicClient } from '../src/client/index.js';
import { InputError } from '../src/io/input-error.js';
import { assignment, count, jsonOption, repeated } from './options.js';
import { campaignTable } from './output/campaigns.js';
import { chainTable, configurationTable, ensembleTable } from './output/ensembles.js';
import { jobTable, runnerTable } from './output/jobs.js';
import { answer, say } from './output/terminal.js';
import { connect, resolveId } from './service/connect.js';

const DEFAULT_LIMIT = 50;

/** The service judges the filters, and lists the known ones where one is not. */
type Filters = Partial<Record<string, string>>;
type Query = { limit: number; ensemble?: string };

type Options = { limit: number; all?: boolean; json?: boolean };

function lister<Item>(
  read: (client: ErgodicClient, query: Query) => Promise<Item[]>,
  table: (items: Item[]) => string[],
) {
  return async (client: ErgodicClient, what: string, filters: Filters, { limit, all, json }: Options) => {
    const found = await read(client, { ...filters, limit: all ? Infinity : limit + 1 });
    const items = all ? found : found.slice(0, limit);
    answer(
      json,
      { items },
      () => table(items),
      `There are no ${Object.keys(filters).length > 0 ? 'such ' : ''}${what}.`,
    );
    if (found.length > items.length) say(`These are the first ${limit}. For more, use --limit or --all.`);
  };
}

function inEnsemble({ ensemble, ...query }: Query): [id: string, query: { limit: number }] {
  if (ensemble === undefined) throw new InputError('say whose with --ensemble ID');
  return [ensemble, query];
}

function runners(client: ErgodicClient, query: Query) {
  if (Object.keys(query).length > 1) throw new InputError('runners have no filters');
  return client.runners();
}

const LISTS = {
  jobs: lister((client, query) => client.jobs(query), jobTable),
  campaigns: lister((client, query) => client.campaigns.list(query), campaignTable),
  ensembles: lister((client, query) => client.ensembles.list(query), ensembleTable),
  chains: lister((client, query) => client.ensembles.chains(...inEnsemble(query)), chainTable),
  configurations: lister(
    (client, query) => client.ensembles.configurations(...inEnsemble(query)),
    configurationTable,
  ),
  runners: lister(runners, runnerTable),
};

async function list(
  what: keyof typeof LISTS,
  pairs: [string, string][],
  { limit, all, json, ...flags }: Options,
) {
  const client = await connect();
  const filters: Filters = { ...flags, ...Object.fromEntries(pairs) };
  for (const type of ['campaign', 'ensemble'] as const) {
    const prefix = filters[type];
    if (prefix !== undefined) filters[type] = (await resolveId(client, prefix, [type])).id;
  }
  await LISTS[what](client, what, filters, { limit, all, json });
}

export function registerList(program: Command): void {
  program
    .command('list')
    .description('list jobs, campaigns, ensembles or runners, newest first')
    .addArgument(new Argument('[what]', 'what to list').choices(Object.keys(LISTS)).default('jobs'))
    .argument(
      '[filters...]',
      'as NAME=VALUE, such as lattice=8x8x8x16 or beta=5.6..5.8',
      repeated(assignment),
      [],
    )
    .option('--state <state>', 'only jobs or campaigns in this state')
    .option('--kind <kind>', 'only those of this kind')
    .option('--tag <tag>', 'only those with this tag')
    .option('--name <name>', 'only those of this name')
    .option('--owner <name>', 'only the jobs or campaigns of the token with this name')
    .option('--campaign <id>', 'only the jobs of this campaign')
    .option('--ensemble <id>', 'only the jobs, chains or configurations of this ensemble')
    .option('--limit <n>', 'the most to list', count, DEFAULT_LIMIT)
    .option('--all', 'list them all')
    .addOption(jsonOption())
    .action(list);
}
