/** NVRTC, the CUDA toolkit's run-time compiler. It gives machine code, so the driver need not be as new as it is. */
import { join } from 'node:path';
import { UnavailableError } from '../backend.js';
import { bindChecked, cString, loadFirst, receive } from './libraries.js';

const FUNCTIONS = {
  nvrtcVersion: 'void *major, void *minor',
  nvrtcCreateProgram:
    'void *program, const char *source, const char *name, int headers, void *texts, void *names',
  nvrtcCompileProgram: 'uint64_t program, int count, const char **options',
  nvrtcGetProgramLogSize: 'uint64_t program, void *bytes',
  nvrtcGetProgramLog: 'uint64_t program, void *log',
  nvrtcGetCUBINSize: 'uint64_t program, void *bytes',
  nvrtcGetCUBIN: 'uint64_t program, void *cubin',
  nvrtcDestroyProgram: 'void *program',
};

const OLDEST_MAJOR_VERSION = 12;

export interface Nvrtc {
  version: string;
  compile(source: string, options: readonly string[]): Buffer;
}

/** Machine code runs on a driver of the same major version or a later one, so the search goes down from it. */
function candidates(driverMajor: number): string[] {
  const { CUDA_HOME, CUDA_PATH, CONDA_PREFIX } = process.env;
  const toolkits = [CUDA_HOME, CUDA_PATH, CONDA_PREFIX, '/usr/local/cuda', '/opt/cuda'].filter(
    (path) => !!path,
  );
  const folders = [
    '',
    ...toolkits.flatMap((root = '') => [join(root, 'lib64'), join(root, 'lib'), join(root, 'bin')]),
  ];
  const paths = [];
  for (let major = driverMajor; major >= OLDEST_MAJOR_VERSION; major--) {
    const name = process.platform === 'win32' ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`;
    paths.push(...folders.map((folder) => join(folder, name)));
  }
  return paths;
}

export function loadNvrtc(driverMajor: number): Nvrtc {
  const library = loadFirst(candidates(driverMajor));
  if (!library) {
    throw new UnavailableError(
      `there is an NVIDIA driver for CUDA ${driverMajor}, but no NVRTC library that suits it`,
      `install the CUDA toolkit (${OLDEST_MAJOR_VERSION} or later, and no newer than the driver) or conda-forge's cuda-nvrtc, and set CUDA_HOME to its folder`,
    );
  }
  const nvrtc = bindChecked(
    library,
    FUNCTIONS,
    (name, status) => new Error(`NVRTC: error ${status} in ${name}`),
  );
  const [major, minor] = [new Int32Array(1), new Int32Array(1)];
  nvrtc.nvrtcVersion(major, minor);

  function fetch(program: bigint, what: 'ProgramLog' | 'CUBIN'): Buffer {
    const bytes = Buffer.alloc(Number(receive((size) => nvrtc[`nvrtcGet${what}Size`](program, size))));
    nvrtc[`nvrtcGet${what}`](program, bytes);
    return bytes;
  }

  function compile(source: string, options: readonly string[]): Buffer {
    const program = receive(nvrtc.nvrtcCreateProgram, source, 'kernel.cu', 0, null, null);
    try {
      nvrtc.nvrtcCompileProgram(program, options.length, options);
      return fetch(program, 'CUBIN');
    } catch (cause) {
      throw new Error(`NVRTC could not compile a kernel: ${cString(fetch(program, 'ProgramLog'))}`, {
        cause,
      });
    } finally {
      nvrtc.nvrtcDestroyProgram(BigUint64Array.of(program));
    }
  }

  return { version: `NVRTC ${major.join()}.${minor.join()}`, compile };
}
