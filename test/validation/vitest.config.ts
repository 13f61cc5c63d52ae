import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/validation/*.validate.ts'], testTimeout: 7_200_000, reporters: ['verbose'] },
});
