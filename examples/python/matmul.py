"""A tuned matrix product, beside cuBLAS through CuPy: gpugauge run matmul.py"""

import numpy as np

import gpugauge as gg


@gg.workload(n=1024, flops=lambda n: 2 * n**3)
def matmul(rng, n):
    return {name: rng.standard_normal((n, n), dtype=np.float32) for name in ["a", "b"]}


@matmul.reference
def reference(a, b):
    return {"c": a @ b}


def fits(n, THREADS_X, THREADS_Y, COLS, ROWS, DEPTH):
    """The kernel has no code for a partial tile."""
    return n % (THREADS_X * COLS) == n % (THREADS_Y * ROWS) == n % DEPTH == 0


matmul.kernel(
    "tiled",
    "matmul.cu",
    args=["a", "b", "c", "n"],
    tune={
        "THREADS_X": [8, 16, 32],
        "THREADS_Y": [8, 16],
        "COLS": [2, 4, 8],
        "ROWS": [1, 2, 4, 8],
        "DEPTH": [8, 16, 32],
    },
    where=fits,
    block=lambda THREADS_X, THREADS_Y: (THREADS_X, THREADS_Y),
    grid=lambda n, THREADS_X, THREADS_Y, COLS, ROWS: (
        n // (THREADS_X * COLS),
        n // (THREADS_Y * ROWS),
    ),
)


@matmul.implementation("cublas", using="cupy")
def with_cublas(a, b, c):
    a.dot(b, out=c)
