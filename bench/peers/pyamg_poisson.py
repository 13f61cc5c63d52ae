"""Times AMG's set-up and CG to 1e-8 on the 7-point Laplacian, here on `cpu` and in PyAMG, and prints lines of JSON.

    python3 bench/peers/pyamg_poisson.py [NODES_ALONG_AN_EDGE]

It needs a build of Ergodic, and pyamg 5. Ergodic uses all cores, or ERGODIC_THREADS of them, and PyAMG's kernels use one.
The last line compares Ergodic with the fastest of PyAMG's settings.
"""

import json
import pathlib
import statistics
import subprocess
import sys
import time

import numpy
import pyamg

COMMAND = ["node", str(pathlib.Path(__file__).parents[2] / "dist/cli/main.js")]
TOLERANCE = 1e-8
SAMPLES = 5

# One sweep down and one up keep the cycle symmetric, at half the cost of the default.
ONE_SWEEP = {
    "presmoother": ("gauss_seidel", {"sweep": "forward"}),
    "postsmoother": ("gauss_seidel", {"sweep": "backward"}),
}
# The local weights need no estimate of the spectrum, and the constant needs no improving.
QUICK_SET_UP = {"smooth": ("jacobi", {"weighting": "local", "omega": 1.5}), "improve_candidates": None}

SETTINGS = {
    "aggregation, default": (pyamg.smoothed_aggregation_solver, {}),
    "aggregation, quick set-up": (pyamg.smoothed_aggregation_solver, QUICK_SET_UP),
    "aggregation, quick set-up, one sweep": (pyamg.smoothed_aggregation_solver, QUICK_SET_UP | ONE_SWEEP),
    "plain aggregation, one sweep": (pyamg.smoothed_aggregation_solver, QUICK_SET_UP | ONE_SWEEP | {"smooth": None}),
    "Ruge-Stüben, default": (pyamg.ruge_stuben_solver, {}),
    "Ruge-Stüben, one sweep": (pyamg.ruge_stuben_solver, ONE_SWEEP),
    "Ruge-Stüben, direct interpolation, one sweep": (pyamg.ruge_stuben_solver, ONE_SWEEP | {"interpolation": "direct"}),
}


def ergodic(n):
    arguments = ["bench", "amg", "--device", "cpu", "--cubes", str(n), "--json"]
    report = json.loads(subprocess.run(COMMAND + arguments, capture_output=True, check=True).stdout)
    figure = next(figure for figure in report["figures"] if figure["name"] == "AMG set-up and CG")
    return {"code": "Ergodic", "threads": report["device"].get("threads"), "seconds": figure["seconds"], "note": figure["note"]}


def peer(matrix, name):
    set_up, options = SETTINGS[name]
    b = numpy.ones(matrix.shape[0])
    samples = []
    for _ in range(SAMPLES):
        residuals = []
        began = time.perf_counter()
        x = set_up(matrix, **options).solve(b, tol=TOLERANCE, accel="cg", maxiter=200, residuals=residuals)
        samples.append(time.perf_counter() - began)
    residual = numpy.linalg.norm(b - matrix @ x) / numpy.linalg.norm(b)
    if not residual < 2 * TOLERANCE:
        raise RuntimeError(f"{name} left a residual of {residual}")
    note = f"{name}; {len(residuals) - 1} iterations, true residual {residual:.1e}"
    return {"code": f"PyAMG {pyamg.__version__}", "seconds": statistics.median(samples), "note": note}


def main():
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 64
    ours = ergodic(n)
    matrix = pyamg.gallery.poisson((n, n, n), format="csr")
    theirs = [peer(matrix, name) for name in SETTINGS]
    for line in [ours, *theirs]:
        print(json.dumps(line, ensure_ascii=False))
    print(json.dumps({"timesAsFast": min(line["seconds"] for line in theirs) / ours["seconds"]}))


if __name__ == "__main__":
    main()
