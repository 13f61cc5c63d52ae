import { setFlagsFromString } from 'node:v8';
import { execute, type Verbs } from './execute.js';

/** Only the verb that is asked for is loaded, and each verb loads its libraries when it runs. */
const VERBS: Verbs = new Map([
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

if (['serve', 'up'].includes(process.argv[2] ?? '')) leaveWebAssemblyUnoptimised();
await execute(VERBS);
