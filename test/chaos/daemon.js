import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const RESTART_MS = 300;
const living = new Set();

process.on('exit', () => living.forEach((child) => child.kill('SIGKILL')));

/** A program that says on standard output when it is ready. Like a service manager, this repeats a failed start. */
export class Daemon {
  isReady = false;
  /** How it ended, each time that it was ready and no signal had been sent. */
  unprovokedEnds = [];
  #child;
  #isDoomed = false;

  constructor({ name, program, args, env, log, ready = /./ }) {
    this.name = name;
    this.settings = { program, args, env, log, ready };
  }

  get pid() {
    return this.#child.pid;
  }

  start() {
    const { program, args, env, log, ready } = this.settings;
    const descriptor = openSync(log, 'a');
    // In a process group of its own, which a batch system would signal as a whole.
    const child = spawn(program, args, { env, detached: true, stdio: ['ignore', 'pipe', descriptor] });
    closeSync(descriptor);
    living.add(child);
    this.#child = child;
    this.#isDoomed = false;
    child.stdout.on('data', (text) => {
      appendFileSync(log, text);
      if (child === this.#child && living.has(child) && ready.test(text)) this.isReady = true;
    });
    child.on('exit', (status, signal) => void this.#ended(child, signal ?? `status ${status}`));
  }

  async #ended(child, how) {
    living.delete(child);
    if (this.isReady && !this.#isDoomed) this.unprovokedEnds.push(how);
    this.isReady = false;
    if (this.#isDoomed) return;
    await sleep(RESTART_MS);
    if (!this.#isDoomed && this.#child === child) this.start();
  }

  signal(signal, { group = false } = {}) {
    if (living.has(this.#child)) process.kill(group ? -this.pid : this.pid, signal);
  }

  /** Resolves with its exit status. It stays down until `start`. */
  async end(signal, options) {
    this.#isDoomed = true;
    if (!living.has(this.#child)) return undefined;
    const exited = once(this.#child, 'exit');
    this.signal(signal, options);
    const [status] = await exited;
    return status;
  }
}
