/** Parses the command line and runs its verb. Exit status: 0 done, 1 failed, 2 bad input. */
import { Command, CommanderError } from 'commander';
import { InputError } from '../src/io/input-error.js';
import { VERSION } from '../src/version.js';
import { endWith, failureOf } from './output/failure.js';
import { flushed, printJson } from './output/terminal.js';

export type Verbs = ReadonlyMap<string, () => Promise<(program: Command) => void>>;

async function buildProgram(verbs: Verbs, verb = ''): Promise<Command> {
  const program = new Command('ergodic')
    .description('A batch platform for GPU simulation.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  const asked = verbs.get(verb);
  for (const load of asked ? [asked] : verbs.values()) (await load())(program);
  return program;
}

function usageError({ code, message }: CommanderError): InputError {
  if (code === 'commander.help') return new InputError('name one of the commands above');
  return new InputError(message.replace(/^error: /, '').replaceAll('\n', ' '));
}

async function obey(verbs: Verbs, args: string[]): Promise<void> {
  try {
    const program = await buildProgram(verbs, args[0]);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const failure = failureOf(error instanceof CommanderError ? usageError(error) : error);
    if (args.includes('--json')) printJson({ state: 'failed', error: failure });
    endWith(failure);
    if (process.env.ERGODIC_DEBUG) console.error(error);
  }
}

/** It ends the process. */
export async function execute(verbs: Verbs): Promise<never> {
  // A reader that has left (`| head`, a closed terminal) is no reason to abandon a run. A full disk is a failure.
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    endWith({ message: `cannot write to standard output: ${error.message}`, badInput: false });
  });

  await obey(verbs, process.argv.slice(2));
  // A GPU library may keep threads alive, so the end is explicit, once slow pipes have taken everything.
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  process.exit();
}
