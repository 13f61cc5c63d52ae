/** A whole installation, as real processes on loopback ports, with its data and logs in one folder. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import pg from 'pg';
import { ErgodicClient } from '../../dist/src/client/client.js';
import { packagePath } from '../../dist/src/platform/package-root.js';
import { openCluster, ROLE } from '../../dist/src/platform/postgres/cluster.js';
import { freePort } from '../../dist/src/platform/postgres/free-port.js';
import { findOrInstall, ownFolders } from '../../dist/src/platform/postgres/install.js';
import { startPostmaster } from '../../dist/src/platform/postgres/postmaster.js';
import { findProgram, foldersOnPath } from '../../dist/src/platform/postgres/programs.js';
import { Daemon } from './daemon.js';
import { until } from './waiting.js';

const REDIS = { title: 'Redis', conda: 'redis-server', apt: 'redis-server', dnf: 'redis', brew: 'redis' };
/** The developer's own service must not be reached. */
const INHERITED = Object.entries(process.env).filter(
  ([name]) => !/^(DATABASE_URL|REDIS_URL|ERGODIC_(URL|TOKEN|FILES))$/.test(name),
);

/** Counts the ends of jobs without relying on the service's own records. */
const AUDIT = `
  CREATE SCHEMA audit;
  CREATE TABLE audit.endings (job_id uuid, state text);
  CREATE FUNCTION audit.record() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO audit.endings VALUES (NEW.id, NEW.state); RETURN NULL; END';
  CREATE TRIGGER audit AFTER UPDATE OF state ON jobs FOR EACH ROW
    WHEN (NEW.state IN ('completed', 'failed', 'cancelled')) EXECUTE FUNCTION audit.record()`;

const secret = () => randomBytes(16).toString('hex');

/** Unlike that of `ergodic up`, it stays down until it is started again. */
class Postgres {
  static async open(folder) {
    mkdirSync(folder, { mode: 0o700 });
    return new Postgres(await openCluster(folder, true, console.warn), await freePort());
  }

  constructor(cluster, port) {
    this.cluster = cluster;
    this.port = port;
    this.url = `postgresql://${ROLE}:${cluster.password}@127.0.0.1:${port}/postgres?sslmode=disable`;
  }

  async start() {
    this.postmaster = await startPostmaster(this.cluster, this.port);
  }

  /** SIGINT is a clean shutdown. After SIGQUIT the next start recovers from the log. */
  async stop(signal) {
    process.kill(parseInt(readFileSync(join(this.cluster.data, 'postmaster.pid'), 'utf8')), signal);
    await this.postmaster.exited;
  }
}

export class Site {
  /** `runnerFlags` has a list for each runner. */
  constructor({ folder, queue, files, runnerFlags, leaseSeconds }) {
    Object.assign(this, { folder, queue, files, runnerFlags, leaseSeconds });
    this.runners = [];
  }

  async start() {
    mkdirSync(this.folder);
    this.postgres = await Postgres.open(join(this.folder, 'postgres'));
    await this.postgres.start();
    this.pool = new pg.Pool({ connectionString: this.postgres.url, max: 2 });
    this.pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
    if (this.queue === 'redis') await this.#startRedis();

    const [port, token] = [await freePort(), secret()];
    this.environment = {
      ...Object.fromEntries(INHERITED),
      DATABASE_URL: this.postgres.url,
      REDIS_URL: this.redisUrl,
      ERGODIC_FILES: this.files === 'folder' ? join(this.folder, 'files') : undefined,
      ERGODIC_TOKEN: token,
      ERGODIC_LEASE_SECONDS: `${this.leaseSeconds}`,
      ERGODIC_THREADS: '1',
    };
    this.client = new ErgodicClient({ url: `http://127.0.0.1:${port}`, token });
    this.api = this.#ergodic('api', ['serve', '--port', `${port}`]);
    this.runners = this.runnerFlags.map((flags, index) =>
      this.#ergodic(`runner-${index + 1}`, ['runner', '--device', 'cpu', ...flags]),
    );
    await until('the API is ready', () => this.api.isReady);
    await this.query(AUDIT);
  }

  #daemon(settings) {
    const daemon = new Daemon({ ...settings, log: join(this.folder, `${settings.name}.log`) });
    daemon.start();
    return daemon;
  }

  #ergodic(name, args) {
    const main = packagePath('dist', 'cli', 'main.js');
    return this.#daemon({ name, program: process.execPath, args: [main, ...args], env: this.environment });
  }

  /** It saves only when told to, so it comes back from a restart either empty or with a stale queue. */
  async #startRedis() {
    const find = async () => findProgram('redis-server', [...foldersOnPath(), ...ownFolders(REDIS)]);
    const program = await findOrInstall(REDIS, find, console.warn);
    const [port, password] = [await freePort(), secret()];
    const settings = join(this.folder, 'redis.conf');
    const lines = ['bind 127.0.0.1', `port ${port}`, `requirepass ${password}`, 'save ""'];
    writeFileSync(settings, [...lines, `dir ${JSON.stringify(this.folder)}`].join('\n'), { mode: 0o600 });
    this.redisUrl = `redis://:${password}@127.0.0.1:${port}`;
    this.redis = this.#daemon({ name: 'redis', program, args: [settings], ready: /ready to accept/i });
    await until('Redis is ready', () => this.redis.isReady);
  }

  async tellRedis(command) {
    const connection = new Redis(this.redisUrl);
    await connection.call(command).finally(() => connection.disconnect());
  }

  /** It waits out an outage. */
  query(text, values) {
    const rowsOrNothing = () =>
      this.pool.query(text, values).then(
        ({ rows = [] }) => rows,
        (error) => {
          // Class 42 is a mistake in the statement.
          if (error.code?.startsWith('42')) throw error;
        },
      );
    return until('the database answers', rowsOrNothing);
  }

  get daemons() {
    return [this.api, this.redis, ...this.runners].filter(Boolean);
  }

  async stop() {
    await Promise.all(this.daemons.map((daemon) => daemon.end('SIGKILL', { group: true })));
    await this.pool?.end();
    await this.postgres?.postmaster?.stop();
  }
}
