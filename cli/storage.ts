import type { Command } from 'commander';
import { formatBytes } from '../src/compute/description.js';
import { InputError } from '../src/io/input-error.js';
import { parseLocation, POSTGRES } from '../src/platform/blobs/location.js';
import { graceDays } from '../src/platform/blobs/settings.js';
import type { Store } from '../src/platform/store/store.js';
import { jsonOption } from './options.js';
import { listing } from './output/format.js';
import { answer } from './output/terminal.js';
import { byteProgress, counted, dataOption, type DirectOptions, failWith } from './storage-options.js';

async function onInstallation<T>({ data }: DirectOptions, work: (store: Store) => Promise<T>): Promise<T> {
  const { withInstallation } = await import('./service/direct.js');
  return withInstallation(data, work);
}

async function list(options: DirectOptions): Promise<void> {
  const { usageOfStores } = await import('../src/platform/blobs/moving.js');
  const items = await onInstallation(options, usageOfStores);
  answer(options.json, { items }, () =>
    listing(items, {
      Store: ({ location, current }) => (current ? `${location} (takes new files)` : location),
      Files: ({ files }) => files,
      Checkpoints: ({ checkpoints }) => checkpoints,
      Size: ({ bytes }) => formatBytes(bytes),
    }),
  );
}

/** Only the API makes a store current, so files cannot be moved to where the service would not see them. */
async function move(options: DirectOptions): Promise<void> {
  const { moveBlobs } = await import('../src/platform/blobs/moving.js');
  const tell = byteProgress('moved');
  const moved = await onInstallation(options, async (store) => {
    const [current = { name: POSTGRES, location: POSTGRES }] = await store.blobs.records();
    if (((await store.blobs.own()) ?? current.name) !== current.name) {
      throw new InputError(
        `the service writes to ${current.location}. First start its API with this ERGODIC_FILES`,
      );
    }
    return { to: current.location, ...(await moveBlobs(store, current.name, ({ bytes }) => tell(bytes))) };
  });
  answer(options.json, moved, () => [
    `Moved ${moved.blobs} files and checkpoints (${formatBytes(moved.bytes)}) to ${moved.to}.`,
  ]);
  failWith(moved.failures);
}

async function collectNow(options: DirectOptions): Promise<void> {
  const { collect } = await import('../src/platform/blobs/housekeeping.js');
  const days = graceDays(process.env);
  const collected = await onInstallation(options, (store) => collect(store, { graceDays: days }));
  const { checkpoints, files, orphans } = collected;
  answer(options.json, collected, () => [
    `Deleted ${counted(checkpoints, 'checkpoint')}, ${counted(files, 'unused file')} and ${counted(orphans, 'orphan')}, ` +
      `past a grace period of ${counted(days, 'day')}.`,
  ]);
  failWith(collected.failures);
}

async function forget(setting: string, options: DirectOptions): Promise<void> {
  const location = parseLocation(setting, process.env);
  await onInstallation(options, ({ blobs }) => blobs.forget(location));
  answer(options.json, { forgotten: setting }, () => [`Forgot ${setting}. Nothing in it was deleted.`]);
}

async function adopt(options: DirectOptions): Promise<void> {
  const adopted = await onInstallation(options, ({ blobs }) => blobs.adopt());
  answer(options.json, { adopted }, () =>
    adopted.map((location) => `${location} now belongs to this database.`),
  );
}

export function registerStorage(program: Command): void {
  const storage = program
    .command('storage')
    .description('list the file stores, move files between them, or collect what is unused');
  const verb = (name: string, description: string, isDefault = false) =>
    storage
      .command(name, { isDefault })
      .description(description)
      .addOption(dataOption())
      .addOption(jsonOption());
  verb('list', 'say what each store holds', true).action(list);
  verb('move', 'move all files and checkpoints to the store that the service now writes to').action(move);
  verb('collect', 'delete now what nothing has needed for ERGODIC_GRACE_DAYS').action(collectNow);
  verb('forget', 'drop the record of a store that holds nothing')
    .argument('<store>', 'as in ERGODIC_FILES')
    .action(forget);
  verb('adopt', 'take the stores over from the database that this one was copied from').action(adopt);
}
