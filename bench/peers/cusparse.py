"""Times cuSPARSE's double CSR product on the matrix of `ergodic bench product`, and prints JSON.

    python3 bench/peers/cusparse.py [NODES_ALONG_AN_EDGE]

CuPy's `A @ x` makes descriptors and a buffer on every call, so this calls cusparseSpMV through CuPy's binding instead.
"""

import json
import statistics
import sys

import cupy
import numpy
from cupy_backends.cuda.libs import cusparse as library
from cupyx.cusparse import DnVecDescriptor, SpMatDescriptor
from cupyx.scipy.sparse import csr_matrix

# The values of cusparseSpMVAlg_t and cudaDataType.
ALGORITHMS = {"default": 0, "CSR_ALG1": 2, "CSR_ALG2": 3}
CUDA_R_64F = 1
WARM_UP, SAMPLES, REPEATS = 2000, 9, 300


def laplacian(n):
    """Seven points on n³ nodes with zero walls, with 32-bit indices."""
    node = cupy.arange(n**3, dtype=cupy.int32)
    x, y, z = node % n, node // n % n, node // (n * n)
    inside = cupy.stack([z > 0, y > 0, x > 0, node >= 0, x < n - 1, y < n - 1, z < n - 1], axis=1)
    offsets = cupy.array([-n * n, -n, -1, 0, 1, n, n * n], dtype=cupy.int32)
    weights = cupy.tile(cupy.array([-1.0, -1, -1, 6, -1, -1, -1]), (n**3, 1))
    starts = cupy.zeros(n**3 + 1, dtype=cupy.int32)
    starts[1:] = cupy.cumsum(inside.sum(axis=1))
    return csr_matrix((weights[inside], (node[:, None] + offsets)[inside], starts), shape=(n**3, n**3))


def median_seconds(work):
    for _ in range(WARM_UP):
        work()
    samples = []
    for _ in range(SAMPLES):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        for _ in range(REPEATS):
            work()
        end.record()
        end.synchronize()
        samples.append(cupy.cuda.get_elapsed_time(start, end) / 1000 / REPEATS)
    return statistics.median(samples)


def time_product(matrix, x, algorithm):
    y = cupy.zeros_like(x)
    one, zero = numpy.ones(1), numpy.zeros(1)
    of_matrix, of_x, of_y = SpMatDescriptor.create(matrix), DnVecDescriptor.create(x), DnVecDescriptor.create(y)
    arguments = (
        cupy.cuda.device.get_cusparse_handle(),
        library.CUSPARSE_OPERATION_NON_TRANSPOSE,
        one.ctypes.data,
        of_matrix.desc,
        of_x.desc,
        zero.ctypes.data,
        of_y.desc,
        CUDA_R_64F,
        algorithm,
    )
    workspace = cupy.empty(library.spMV_bufferSize(*arguments), dtype=cupy.int8)
    seconds = median_seconds(lambda: library.spMV(*arguments, workspace.data.ptr))
    if not cupy.allclose(y, matrix @ x):
        raise RuntimeError("the product that was timed is wrong")
    return seconds


def main():
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    matrix = laplacian(n)
    x = cupy.sin(cupy.arange(n**3, dtype=cupy.float64))
    times = {name: time_product(matrix, x, algorithm) for name, algorithm in ALGORITHMS.items()}
    report = {
        "device": cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode(),
        "cupy": cupy.__version__,
        "rows": n**3,
        "entries": int(matrix.nnz),
        "secondsByAlgorithm": times,
        "seconds": min(times.values()),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
