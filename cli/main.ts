#!/usr/bin/env node
/** The `ergodic` command. Exit status: 0 done, 1 failed, 2 bad input. */
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { InputError } from '../src/io/input-error.js';
import { VERSION } from '../src/version.js';
import { endWith, failureOf } from './output/failure.js';
import { flushed, printJson } from './output/terminal.js';

/** Only the verb that is asked for is loaded, and each verb loads its libraries when it runs. */
const VERBS = new Map<string, () => Promise<(program: Command) => void>>([
  ['run', async () => (await import('./run.js')).registerRun],
  ['up', async () => (await import('./up.js')).registerUp],
  ['demo', async () => (await import('./demo.js')).registerDemo],
  ['submit', async () => (await import('./submit.js')).registerSubmit],
  ['list', async () => (await import('./list.js')).registerList],
  ['show', async () => (await import('./show.js')).registerShow],
  ['watch', async () => (await import('./watch.js')).registerWatch],
  ['cancel', async () => (await import('./control.js')).registerCancel],
  ['pause', async () => (await import('./control.js')).registerPause],
  ['resume', async () => (await import('./control.js')).registerResume],
  ['retry', async () => (await import('./control.js')).registerRetry],
  ['extend', async () => (await import('./extend.js')).registerExtend],
  ['fork', async () => (await import('./fork.js')).registerFork],
  ['import', async () => (await import('./import.js')).registerImport],
  ['query', async () => (await import('./query.js')).registerQuery],
  ['analyse', async () => (await import('./analyse.js')).registerAnalyse],
  ['download', async () => (await import('./download.js')).registerDownload],
  ['delete', async () => (await import('./control.js')).registerDelete],
  ['token', async () => (await import('./token.js')).registerToken],
  ['serve', async () => (await import('./serve.js')).registerServe],
  ['runner', async () => (await import('./runner.js')).registerRunner],
  ['verify', async () => (await import('./verify.js')).registerVerify],
  ['backup', async () => (await import('./backup.js')).registerBackup],
  ['restore', async () => (await import('./restore.js')).registerRestore],
  ['storage', async () => (await import('./storage.js')).registerStorage],
  ['inspect', async () => (await import('./inspect.js')).registerInspect],
  ['bench', async () => (await import('./bench.js')).registerBench],
  ['doctor', async () => (await import('./doctor.js')).registerDoctor],
]);

/** Optimising Prisma's query compiler, which is WebAssembly, costs the API some 50 MB and makes no query faster. */
function leaveWebAssemblyUnoptimised(): void {
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--no-wasm-dynamic-tiering');
}

async function buildProgram(verb = ''): Promise<Command> {
  const program = new Command('ergodic')
    .description('A batch platform for GPU simulation.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  const asked = VERBS.get(verb);
  for (const load of asked ? [asked] : VERBS.values()) (await load())(program);
  return program;
}

function usageError({ code, message }: CommanderError): InputError {
  if (code === 'commander.help') return new InputError('name one of the commands above');
  return new InputError(message.replace(/^error: /, '').replaceAll('\n', ' '));
}

async function main(args: string[]): Promise<void> {
  if (args[0] === 'serve' || args[0] === 'up') leaveWebAssemblyUnoptimised();
  try {
    const program = await buildProgram(args[0]);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const failure = failureOf(error instanceof CommanderError ? usageError(error) : error);
    if (args.includes('--json')) printJson({ state: 'failed', error: failure });
    endWith(failure);
    if (process.env.ERGODIC_DEBUG) console.error(error);
  }
}

// A reader that has left (`| head`, a closed terminal) is no reason to abandon a run. A full disk is a failure.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  endWith({ message: `cannot write to standard output: ${error.message}`, badInput: false });
});

await main(process.argv.slice(2));
// A GPU library may keep threads alive, so the end is explicit, once slow pipes have taken everything.
await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
process.exit();
