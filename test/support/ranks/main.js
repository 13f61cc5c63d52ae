/** One rank of `onRanks`. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Device } from '../../../dist/src/compute/device.js';
import { openDevice } from '../../../dist/src/compute/open.js';
import { joinRanks } from '../../../dist/src/compute/ranks/mpi.js';

const folder = process.argv[2];
const { program, backend, input } = deserialize(readFileSync(join(folder, 'input')));
const { default: run } = await import(program);
const opened = await openDevice(backend);
const ranks = joinRanks();
try {
  const device = new Device(opened.backend, opened.handicap, ranks);
  const output = await run(device, input);
  if (ranks.isFirst) writeFileSync(join(folder, 'output'), serialize(output));
  ranks.leave();
  await device.close();
} catch (error) {
  console.error(`rank ${ranks.rank}:`, error);
  ranks.abort();
}
