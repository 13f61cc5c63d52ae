import { expect, it } from 'vitest';
import { openStore } from '../../src/platform/store/store.js';

it.each(['mysql://me:secret@127.0.0.1/db', 'postgresql://me:se#cret@127.0.0.1/db'])(
  'refuses the address %s by its name, without quoting it',
  (url) => {
    expect(() => openStore(url)).toThrow(/^DATABASE_URL must look like(?!.*cret)/);
  },
);

it('takes the address of a Unix socket, which is no URL', async () => {
  await expect(openStore('postgresql://me@/db?host=/nowhere').close()).resolves.toBeUndefined();
});
