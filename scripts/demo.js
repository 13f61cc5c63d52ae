/** Starts the whole service on a scratch folder and a free port, submits one job to it, and prints the result. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const JOB = 'examples/two-flavours.json';

const scratch = mkdtempSync(join(tmpdir(), 'ergodic-demo-'));
// The demo must not touch a real service or database, nor catch the jobs that are meant for one.
const env = { ...process.env, XDG_STATE_HOME: scratch };
for (const name of ['DATABASE_URL', 'REDIS_URL', 'ERGODIC_URL', 'ERGODIC_TOKEN']) delete env[name];

function ergodic(...args) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  const child = spawn(process.execPath, [fromRoot('dist/cli/main.js'), ...args], { env, stdio });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill('SIGTERM'));
  return { child, status: once(child, 'close').then(([code]) => code ?? 1) };
}

/** The service writes to standard output once, when it is up. */
async function comesUp({ child, status }) {
  const banner = await Promise.race([once(child.stdout, 'data'), status.then(() => undefined)]);
  if (banner) process.stderr.write(banner[0]);
  return banner !== undefined;
}

console.error('$ ergodic up');
const service = ergodic('up', '--data', join(scratch, 'data'), '--port', '0');
let report = '';
process.exitCode = 1;
if (await comesUp(service)) {
  console.error(`\n$ ergodic submit ${JOB} --wait`);
  const submission = ergodic('submit', fromRoot(JOB), '--wait');
  report = await text(submission.child.stdout);
  process.exitCode = await submission.status;
}
service.child.kill('SIGTERM');
await service.status;
rmSync(scratch, { recursive: true, force: true });
process.stdout.write(`\n${report}`);
