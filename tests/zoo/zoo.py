"""A bench file of common kernels, honest and faulty, to which the default limit is held."""

import numpy as np

import gpugauge as gg

ROWS = 32
VARIANTS = [
    "plain",
    "backwards",
    "fast",
    "tf32",
    "half-inside",
    "no-epsilon",
    "no-tail",
    "one-wrong",
]


def type_named(name):
    return __import__("ml_dtypes").bfloat16 if name == "bfloat16" else np.dtype(name)


def mean(x):
    return x.mean(axis=1, keepdims=True)


def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def histogram(x, w):
    bins = (np.abs(w.astype(np.float64)) * 64).astype(int) % 64
    return np.bincount(bins.ravel(), x.ravel().astype(np.float64), 64)


ANSWERS = {
    "total": lambda x, w: (x[0] * x[0]).sum(keepdims=True),
    "row_sums": lambda x, w: x.sum(axis=1),
    "matrix_vector": lambda x, w: x @ w[0],
    "matrix_product": lambda x, w: x @ w.T,
    "softmax": lambda x, w: softmax(x),
    "layer_norm": lambda x, w: (x - mean(x)) / np.sqrt(mean((x - mean(x)) ** 2) + 1e-5),
    "rms_norm": lambda x, w: x / np.sqrt(mean(x * x) + 1e-5),
    "attention": lambda x, w: softmax(x @ w.T / x.shape[1] ** 0.5) @ w,
    "scan": lambda x, w: x.cumsum(axis=1),
    "stencil": lambda x, w: np.roll(x, 1, axis=1) + np.roll(x, -1, axis=1) - 2 * x,
    "swish": lambda x, w: x / (1 + np.exp(-x)),
    "histogram": histogram,
}


def declare(name, answer):
    def inputs(rng, cols, type):
        # In a half type, a missing epsilon shows only where the values are small.
        scale = 0.005 if name.endswith("norm") and type != "float32" else 1
        x, w = (scale * rng.standard_normal((2, ROWS, cols))).astype(type_named(type))
        return {"x": x, "w": w}

    def reference(x, w):
        is_wide = x.dtype == np.float64
        stored = np.float32 if name == "histogram" and not is_wide else x.dtype
        return {"y": answer(x, w).astype(stored)}

    inputs.__name__ = name
    workload = gg.workload(inputs, cols=156, type="float32", variant="plain")
    workload.reference(reference)
    for file in ["zoo.cl", "zoo.cu"]:
        workload.kernel(
            "zoo",
            file,
            args=["x", "w", "y", ROWS, "cols", lambda variant: VARIANTS.index(variant)],
            options=lambda type: [f"-Dstores_{type}", f"-DROWS={ROWS}"],
            grid=ROWS,
            block=ROWS,
            zeroed=["y"] if name == "histogram" else [],
        )


for each in ANSWERS.items():
    declare(*each)
