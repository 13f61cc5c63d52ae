/** The CUDA driver API, which comes with NVIDIA's driver. Handles and device addresses are 64-bit integers. */
import { OutOfMemoryError, UnavailableError } from '../backend.js';
import { bindChecked, loadFirst } from './libraries.js';

const CUDA_ERROR_OUT_OF_MEMORY = 2;

const FUNCTIONS = {
  cuInit: 'uint32_t flags',
  cuDriverGetVersion: 'void *version',
  cuDeviceGetCount: 'void *count',
  cuDeviceGet: 'void *device, int ordinal',
  cuDeviceGetName: 'void *name, int length, int device',
  cuDeviceGetAttribute: 'void *value, int attribute, int device',
  cuDeviceTotalMem_v2: 'void *bytes, int device',
  cuDevicePrimaryCtxRetain: 'void *context, int device',
  cuDevicePrimaryCtxRelease_v2: 'int device',
  cuCtxSetCurrent: 'uint64_t context',
  cuStreamCreate: 'void *stream, uint32_t flags',
  cuStreamDestroy_v2: 'uint64_t stream',
  cuStreamSynchronize: 'uint64_t stream',
  cuStreamWaitEvent: 'uint64_t stream, uint64_t event, uint32_t flags',
  cuEventCreate: 'void *event, uint32_t flags',
  cuEventRecord: 'uint64_t event, uint64_t stream',
  cuEventSynchronize: 'uint64_t event',
  cuEventElapsedTime: 'void *milliseconds, uint64_t start, uint64_t end',
  cuEventDestroy_v2: 'uint64_t event',
  cuMemAllocHost_v2: 'void *address, size_t bytes',
  cuMemFreeHost: 'void *address',
  cuMemGetInfo_v2: 'void *free, void *total',
  cuMemAlloc_v2: 'void *address, size_t bytes',
  cuMemFree_v2: 'uint64_t address',
  cuDeviceGetDefaultMemPool: 'void *pool, int device',
  cuMemPoolSetAttribute: 'uint64_t pool, int attribute, void *value',
  cuMemPoolTrimTo: 'uint64_t pool, size_t keep',
  cuMemAllocAsync: 'void *address, size_t bytes, uint64_t stream',
  cuMemFreeAsync: 'uint64_t address, uint64_t stream',
  cuMemsetD8Async: 'uint64_t address, uint8_t value, size_t bytes, uint64_t stream',
  cuMemcpyAsync: 'uint64_t to, uint64_t from, size_t bytes, uint64_t stream',
  cuMemcpyHtoDAsync_v2: 'uint64_t to, void *from, size_t bytes, uint64_t stream',
  cuMemcpyDtoHAsync_v2: 'void *to, uint64_t from, size_t bytes, uint64_t stream',
  cuMemcpyDtoDAsync_v2: 'uint64_t to, uint64_t from, size_t bytes, uint64_t stream',
  cuModuleLoadData: 'void *module, void *image',
  cuModuleUnload: 'uint64_t module',
  cuModuleGetFunction: 'void *function, uint64_t module, const char *name',
  cuLaunchKernel: `uint64_t function, uint32_t gridX, uint32_t gridY, uint32_t gridZ, uint32_t blockX,
    uint32_t blockY, uint32_t blockZ, uint32_t sharedBytes, uint64_t stream, void *parameters, void *extra`,
  cuStreamBeginCapture_v2: 'uint64_t stream, int mode',
  cuStreamEndCapture: 'uint64_t stream, void *graph',
  cuGraphInstantiateWithFlags: 'void *executable, uint64_t graph, uint64_t flags',
  cuGraphLaunch: 'uint64_t executable, uint64_t stream',
  cuGraphExecDestroy: 'uint64_t executable',
  cuGraphDestroy: 'uint64_t graph',
};

export type Driver = ReturnType<typeof loadDriver>;

export function loadDriver() {
  const library = loadFirst(['libcuda.so.1', 'nvcuda.dll']);
  if (!library) {
    throw new UnavailableError(
      'no NVIDIA driver was found',
      'on a machine with an NVIDIA GPU, install its driver',
    );
  }
  const describe = library.func('int cuGetErrorString(int status, _Out_ const char **text)');
  const driver = bindChecked(library, FUNCTIONS, (name, status) => {
    const text = [`error ${status}`];
    describe(status, text);
    const Failure = status === CUDA_ERROR_OUT_OF_MEMORY ? OutOfMemoryError : Error;
    return new Failure(`CUDA: ${String(text[0])} (in ${name})`);
  });
  try {
    driver.cuInit(0);
  } catch (error) {
    throw new UnavailableError(
      (error as Error).message,
      'check that nvidia-smi lists a GPU, and CUDA_VISIBLE_DEVICES',
    );
  }
  return driver;
}
