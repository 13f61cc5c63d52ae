/**
 * The site's MPI, behind a few C functions that its own `mpicc` compiles on first use. Open MPI and MPICH disagree
 * on the types of handles and constants, so none of those crosses over: here they are addresses and plain integers.
 */
import { execFileSync } from 'node:child_process';
import koffi from 'koffi';
import { InputError } from '../../io/input-error.js';
import { loadOrBuild } from '../kernel-cache.js';
import { spareHemmedHeap } from './hemmed-heap.js';
import { HOW_TO_INSTALL_MPI } from './settings.js';

export const WAIT_ENDS = { done: 0, alarm: 1, timeout: 2 } as const;

/** The most that one request takes up in an array of them. */
export const REQUEST_BYTES = 8;

const SOURCE = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
_Static_assert(sizeof(MPI_Request) <= ${REQUEST_BYTES}, "a request must fit its slot");

/* Traffic goes by a copy, so that a failure's unfinished operations can be left behind with it. */
typedef struct { MPI_Comm original, copy; } Group;
static MPI_Comm control;

/* An MPI hooks into the allocator and starts threads, so unloading it at exit would crash the process. */
__attribute__((constructor)) static void stay_loaded(void) {
  Dl_info self;
  if (dladdr(&control, &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE);
}

static Group *group_of(MPI_Comm original) {
  Group *group = malloc(sizeof *group);
  group->original = original;
  MPI_Comm_dup(original, &group->copy);
  return group;
}

/* The rank and the size in the world, then on this node. */
Group *shim_join(int *place) {
  int provided;
  MPI_Comm node;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &control);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(MPI_COMM_WORLD, place);
  MPI_Comm_size(MPI_COMM_WORLD, place + 1);
  MPI_Comm_rank(node, place + 2);
  MPI_Comm_size(node, place + 3);
  MPI_Comm_free(&node);
  return group_of(MPI_COMM_WORLD);
}

Group *shim_split(Group *whole, int colour, int *place) {
  MPI_Comm part;
  MPI_Comm_split(whole->original, colour, 0, &part);
  MPI_Comm_rank(part, place);
  MPI_Comm_size(part, place + 1);
  return group_of(part);
}

/* An extension that Open MPI and MPICH share, and that older ones lack. */
int shim_takes_gpu_memory(void) {
  int (*query)(void) = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  return query && query();
}

void shim_renew(Group *group) { MPI_Comm_dup(group->original, &group->copy); }
void shim_leave(void) { MPI_Finalize(); }
void shim_abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

void shim_send(Group *group, void *bytes, int count, int to, int tag, MPI_Request *requests, int slot) {
  MPI_Isend(bytes, count, MPI_BYTE, to, tag, group->copy, requests + slot);
}
void shim_receive(Group *group, void *bytes, int count, int from, int tag, MPI_Request *requests, int slot) {
  MPI_Irecv(bytes, count, MPI_BYTE, from, tag, group->copy, requests + slot);
}
void shim_gather_all(Group *group, void *mine, void *all, int count, MPI_Request *request) {
  MPI_Iallgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, group->copy, request);
}
void shim_all_to_all(Group *group, void *outgoing, void *incoming, int count, MPI_Request *request) {
  MPI_Ialltoall(outgoing, count, MPI_BYTE, incoming, count, MPI_BYTE, group->copy, request);
}
void shim_broadcast(Group *group, void *bytes, int count, int from, MPI_Request *requests, int slot) {
  MPI_Ibcast(bytes, count, MPI_BYTE, from, group->copy, requests + slot);
}

void shim_raise_alarm(int to) {
  MPI_Request request;
  MPI_Isend(NULL, 0, MPI_BYTE, to, 0, control, &request);
  MPI_Request_free(&request);
}
void shim_clear_alarm(int from) { MPI_Recv(NULL, 0, MPI_BYTE, from, 0, control, MPI_STATUS_IGNORE); }
void shim_settle(void *mine, void *all, MPI_Request *request) {
  MPI_Iallgather(mine, 1, MPI_BYTE, all, 1, MPI_BYTE, control, request);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Polls for \`spin\` seconds. After that it sleeps between rounds of polls, for a small part of the time so far. */
int shim_wait(MPI_Request *requests, int count, double spin, double limit, int heeds_alarm) {
  const double began = now();
  for (;;) {
    int done, alarm = 0;
    for (int poll = 0; poll < 16; poll++) {
      MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
      if (done) return ${WAIT_ENDS.done};
    }
    const double waited = now() - began;
    if (waited < spin) continue;
    if (heeds_alarm) MPI_Iprobe(MPI_ANY_SOURCE, 0, control, &alarm, MPI_STATUS_IGNORE);
    if (alarm) return ${WAIT_ENDS.alarm};
    if (waited > limit) return ${WAIT_ENDS.timeout};
    const struct timespec pause = {0, 1e9 * (waited < 0.032 ? waited : 0.032) / 16};
    nanosleep(&pause, NULL);
  }
}
`;

const FUNCTIONS = {
  join: 'void *shim_join(void *place)',
  split: 'void *shim_split(void *group, int colour, void *place)',
  takesGpuMemory: 'int shim_takes_gpu_memory()',
  renew: 'void shim_renew(void *group)',
  leave: 'void shim_leave()',
  abort: 'void shim_abort(int status)',
  send: 'void shim_send(void *group, void *bytes, int count, int to, int tag, void *requests, int slot)',
  receive:
    'void shim_receive(void *group, void *bytes, int count, int from, int tag, void *requests, int slot)',
  gatherAll: 'void shim_gather_all(void *group, void *mine, void *all, int count, void *request)',
  allToAll: 'void shim_all_to_all(void *group, void *outgoing, void *incoming, int count, void *request)',
  broadcast: 'void shim_broadcast(void *group, void *bytes, int count, int from, void *requests, int slot)',
  raiseAlarm: 'void shim_raise_alarm(int to)',
  clearAlarm: 'void shim_clear_alarm(int from)',
  settle: 'void shim_settle(void *mine, void *all, void *request)',
  wait: 'int shim_wait(void *requests, int count, double spin, double limit, int heeds_alarm)',
};

export type Shim = Record<keyof typeof FUNCTIONS, (...args: unknown[]) => unknown>;

function run(command: string, args: readonly string[], input = ''): string {
  return execFileSync(command, args, { input, encoding: 'utf8', stdio: 'pipe' });
}

/** The header that the wrapper finds, with its paths and version, tells one MPI from another. */
function headerOf(mpicc: string): string {
  try {
    return run(mpicc, ['-E', '-dD', '-x', 'c', '-'], '#include <mpi.h>');
  } catch (error) {
    const { code, stderr = '' } = error as { code?: string; stderr?: string };
    const cause = code === 'ENOENT' ? 'was not found' : `does not work (${stderr.trim().split('\n')[0]})`;
    throw new InputError(`more than one rank needs MPI, and ${mpicc} ${cause}: ${HOW_TO_INSTALL_MPI}`);
  }
}

/** Some wrappers link against a folder that the loader does not search. */
function runPathsOf(mpicc: string): string[] {
  try {
    const flags = run(mpicc, ['-show']).split(/\s+/);
    return flags.filter((flag) => flag.startsWith('-L')).map((flag) => `-Wl,-rpath,${flag.slice(2)}`);
  } catch {
    return [];
  }
}

/** Compiles and loads the shim, which starts nothing yet. Without a working MPI it throws an InputError. */
export function loadShim(): Shim {
  spareHemmedHeap();
  const mpicc = process.env.MPICC || 'mpicc';
  const library = loadOrBuild({
    name: 'mpi',
    key: [SOURCE, process.platform, process.arch, headerOf(mpicc)],
    build(path) {
      const compiling = ['-O2', '-fPIC', '-shared', '-o', path, '-x', 'c', '-'];
      run(mpicc, [...compiling, '-x', 'none', '-ldl', ...runPathsOf(mpicc)], SOURCE);
    },
    // The plug-ins of an MPI look for its symbols among the process's own.
    load: (path) => koffi.load(path, { global: true }),
  });
  return Object.fromEntries(
    Object.entries(FUNCTIONS).map(([name, prototype]) => [name, library.func(prototype)]),
  ) as unknown as Shim;
}
