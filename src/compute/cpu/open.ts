import type { Backend, OpenedBackend } from '../backend.js';
import { JavascriptBackend } from './javascript-backend.js';

export function deviceCount(): number {
  return 1;
}

async function openNative(): Promise<Backend | undefined> {
  // koffi has no build for some platforms.
  const compilers = await import('./c-compiler.js').catch(() => undefined);
  const compiler = compilers?.findCCompiler();
  return compiler && new (await import('./native-backend.js')).NativeBackend(compiler);
}

export async function open(): Promise<OpenedBackend> {
  const backend = await openNative();
  if (backend) return { backend };
  return {
    backend: new JavascriptBackend(),
    handicap: {
      problem: 'no working C compiler was found, so kernels run as JavaScript, on one thread',
      remedy: 'install gcc or clang, or set CC to a compiler',
    },
  };
}
