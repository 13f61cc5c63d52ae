/** Finds the system's C compiler and the best flags that it takes, and builds shared libraries with it. */
import { execFileSync } from 'node:child_process';
import koffi, { type LibraryHandle } from 'koffi';
import { loadOrBuild } from '../kernel-cache.js';

/** Contraction is off so that results do not depend on the optimiser: kernels ask for each fma themselves.
 * With no errno and no traps to preserve, loops with square roots and branches become vector code. */
const COMMON_FLAGS = ['-O3', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fPIC'];
const NATIVE = process.arch === 'x64' ? '-march=native' : '-mcpu=native';
const FLAG_CHOICES = [[NATIVE, '-fopenmp'], [NATIVE], ['-fopenmp'], []];

const PROBE = `#include <math.h>
int probe(int threads) {
  int count = 0;
#pragma omp parallel num_threads(threads) reduction(+ : count)
  count++;
  return count;
}`;

/** The probe pins the OpenMP library: unloading that under its idle threads would crash the process. */
const keepLoaded: LibraryHandle[] = [];

export interface CCompiler {
  description: string;
  threaded: boolean;
  hasWideVectors: boolean;
  /** Of the registers across whose lanes it can run a kernel's items, if it can. */
  vectorBytes: number | undefined;
  load(name: string, source: string): LibraryHandle;
}

function run(command: string, flags: readonly string[], input = ''): string {
  return execFileSync(command, flags, { input, encoding: 'utf8', stdio: 'pipe' });
}

/** It takes AVX2 with fused multiply-adds, and `__builtin_shufflevector`, which gcc has from version 12. */
function canRunInVectors(macros: string): boolean {
  const shuffles = macros.includes('__clang__') || Number(/#define __GNUC__ (\d+)/.exec(macros)?.[1]) >= 12;
  return shuffles && macros.includes('__AVX2__') && macros.includes('__FMA__');
}

function compilerWith(command: string, choice: readonly string[]): CCompiler {
  const flags = [...COMMON_FLAGS, ...choice];
  // The predefined macros state the compiler's version and what "native" means on this processor.
  const macros = run(command, [...flags, '-dM', '-E', '-x', 'c', '-']);
  const hasWideVectors = macros.includes('__AVX512F__');
  // Compilers hold back from these on Intel's processors, which halves the speed of dense algebra.
  if (hasWideVectors) flags.push('-mprefer-vector-width=512');
  const version = /#define __VERSION__ "(.*)"/.exec(macros)?.[1] ?? '';
  const family = macros.includes('__clang__') ? '' : 'gcc ';
  return {
    description: [`${family}${version}`, ...choice].join(' '),
    threaded: choice.includes('-fopenmp'),
    hasWideVectors,
    vectorBytes: canRunInVectors(macros) ? (hasWideVectors ? 64 : 32) : undefined,
    load: (name, source) =>
      loadOrBuild({
        name,
        key: [source, process.platform, ...flags, ...macros.split('\n').sort()],
        build: (path) => run(command, [...flags, '-shared', '-o', path, '-x', 'c', '-', '-lm'], source),
        load: (path) => koffi.load(path),
      }),
  };
}

/** `CC` if it is set, or else the first of the usual names that builds a library which loads. */
export function findCCompiler(): CCompiler | undefined {
  // OpenMP's threads spin for milliseconds after each kernel, which starves other processes on the same cores.
  process.env.GOMP_SPINCOUNT ??= '5000';
  for (const command of process.env.CC ? [process.env.CC] : ['cc', 'gcc', 'clang']) {
    for (const choice of FLAG_CHOICES) {
      try {
        const compiler = compilerWith(command, choice);
        keepLoaded.push(compiler.load('probe', PROBE));
        return compiler;
      } catch {
        // Try fewer flags, then the next compiler.
      }
    }
  }
  return undefined;
}
