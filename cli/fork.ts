import type { Command } from 'commander';
import type { ErgodicClient, ForkRequest, JobResource } from '../src/client/index.js';
import { InputError } from '../src/io/input-error.js';
import type { JsonObject } from '../src/kinds/kind.js';
import { assignment, count, idArgument, jsonOption, ranksOption, repeated, wholeNumber } from './options.js';
import { answer } from './output/terminal.js';
import { find } from './service/connect.js';

interface Options {
  step?: number;
  configuration?: number;
  count?: number;
  set?: [path: string, value: string][];
  seed?: number;
  ranks?: number;
  name?: string;
  tag?: string[];
  json?: boolean;
}

async function requestOf(
  parentSpec: JsonObject,
  { count, seed, ranks, name, tag, set = [] }: Options,
): Promise<ForkRequest> {
  const { patchOf } = await import('./job-file/values.js');
  return { count, seed, ranks, name, tags: tag, spec: patchOf(parentSpec, set) };
}

async function forkJob(client: ErgodicClient, id: string, options: Options): Promise<JobResource[]> {
  if (options.configuration !== undefined) throw new InputError("choose a job's configuration with --step");
  const { spec } = await client.job(id);
  return client.fork(id, { step: options.step, ...(await requestOf(spec, options)) });
}

async function forkEnsemble(client: ErgodicClient, id: string, options: Options): Promise<JobResource[]> {
  if (options.configuration === undefined || options.step !== undefined) {
    throw new InputError(
      "choose an ensemble's configuration with --configuration, by its number in `ergodic list configurations`",
    );
  }
  const configurations = await client.ensembles.configurations(id);
  const jobId = configurations.find((one) => one.id === options.configuration)?.jobId;
  const spec = jobId ? (await client.job(jobId)).spec : (await client.ensembles.get(id)).key;
  return client.ensembles.fork(id, options.configuration, await requestOf(spec, options));
}

export function registerFork(program: Command): void {
  program
    .command('fork')
    .description('start new chains from a saved configuration, and print their ids')
    .addArgument(idArgument('a job or an ensemble'))
    .option('--step <n>', "that of the job's configuration (default: the last)", wholeNumber(0, 2 ** 31 - 1))
    .option('--configuration <n>', "the number of the ensemble's configuration", count)
    .option('--count <n>', 'how many chains (default: 1)', count)
    .option(
      '--set <path=value>',
      'change the spec, such as gauge.beta=5.8; may be repeated',
      repeated(assignment),
    )
    .option('--seed <n>', "from which each chain's is derived", wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .addOption(ranksOption("those of the new jobs (default: the parent's)"))
    .option('--name <name>', 'that of the new jobs')
    .option('--tag <tag>', "may be repeated (default: the parent's)", repeated(String))
    .addOption(jsonOption())
    .action(async (prefix: string, options: Options) => {
      const { client, type, id } = await find(prefix, 'job', 'ensemble');
      const items = await (type === 'job' ? forkJob : forkEnsemble)(client, id, options);
      answer(options.json, { items }, () => items.map((job) => job.id));
    });
}
