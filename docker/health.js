/** A container's health check: `node health.js api|runner`. It exits with 0 if all is well. */
import { hostname } from 'node:os';

async function api() {
  return (await fetch('http://127.0.0.1:7420/health')).ok;
}

/** A runner listens on no port, but it keeps renewing its entry in the database. */
async function runner() {
  const { Client } = await import('pg');
  const client = new Client(process.env.DATABASE_URL);
  await client.connect();
  const entry = 'SELECT FROM runners WHERE host = $1 AND lease_expires_at > now()';
  return (await client.query(entry, [hostname()])).rowCount > 0;
}

const isWell = await { api, runner }[process.argv[2]]().catch((error) => console.error(error.message));
process.exit(isWell ? 0 : 1);
