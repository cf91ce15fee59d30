"""Problems small enough for a simulator or a race checker, which still reach our kernels."""

import json

from driving import FFT_KINDS, write_suite

LIBRARIES = {"cufft", "cufft-fused", "cublas", "clfft", "vkfft", "thrust", "cub"}
CARRIERS = {"cufft", "clfft"}
MAPPED = ["gather", "gather_if", "scatter", "scatter_if"]
PLAIN = ["copy", "copy_n", "swap_ranges", "uninitialized_copy", "uninitialized_copy_n"]

PROBLEMS = [
    ("fft", {"n": [1, 16], "batch": 3, "kind": FFT_KINDS}),
    ("fft", {"n": 64, "batch": 3, "kind": ["r2c", "c2r"], "type": "f64"}),
    ("fft", {"n": [9, 17, "6x10"], "batch": 2, "kind": ["r2c", "c2r", "c2c"]}),
    ("fft", {"n": 9, "batch": 65, "kind": "c2r"}),
    ("fft", {"n": 130, "batch": 1, "type": "f64"}),
    ("convolve", {"n": [15, "6x10"], "batch": 5, "data": ["real", "complex"]}),
    ("spectrogram", {"n": [15, 64], "hop": 7, "samples": 101, "channels": 3, "type": "i16"}),
    ("julia", {"size": 33, "iterations": 43}),
    ("hash-compare", {"n": [1, 257]}),
    ("hash-sort", {"n": [1, 4500], "duplicates": [0.3, 1]}),
    ("hash-tree", {"n": [1, 259], "duplicates": [0.3, 1]}),
    ("copy", {"n": 1031, "op": MAPPED + PLAIN, "type": ["u32", "u64"]}),
    # Oclgrind reports no cache, so there scatters go through bins even at this size.
    ("copy", {"n": 9001, "op": MAPPED[2:], "type": ["u32", "u64"], "map": ["random", "strided"]}),
    ("settle", {"n": [1, 515]}),
]
# Too long to simulate as a matrix product. They reach Rader, Bluestein and several stages.
LONG_FFTS = [
    {"n": [769, 1019, 2048], "batch": 3, "kind": ["power", "c2r", "c2c"]},
    {"n": [10007, "3^10", "2^16"], "batch": 1, "kind": ["r2c", "c2r"]},
    # With 48 KB of local memory, OpenCL exchanges this line by halves.
    {"n": 8192, "batch": 1, "kind": "c2c", "type": "f64"},
    # Only stockham takes these.
    {"n": 15, "batch": 3, "kind": ["r2c", "c2r"], "place": "in", "type": "f16"},
    {"n": 30, "batch": 33, "kind": ["r2c", "c2c"], "layout": "columns", "type": "bf16"},
]
# Its second stage of three ends the transform, multiplies, and begins the inverse.
LONG_CONVOLUTION = {"n": "2^16", "batch": 1, "data": "real"}


def own_kernels(gpugauge, backend):
    """Every implementation on the backend but the libraries, by workload.

    In the pipelines our kernels also run around a library's transform, so one library stays.
    """
    left_out = {"convolve": LIBRARIES - CARRIERS, "spectrogram": LIBRARIES - CARRIERS}
    return {
        workload["name"]: [
            each["name"]
            for each in workload["implementations"]
            if each["backend"] == backend
            and each["name"] not in left_out.get(workload["name"], LIBRARIES)
        ]
        for workload in json.loads(gpugauge("list", "--json").stdout)["workloads"]
        if workload["name"] != "gemm"  # It has only libraries.
    }


def own_kernels_suite(gpugauge, backend):
    impls = own_kernels(gpugauge, backend)
    assert set(impls) == {workload for workload, _ in PROBLEMS}
    entries = [{"workload": name, "set": values, "impl": impls[name]} for name, values in PROBLEMS]
    entries += [{"workload": "fft", "set": values, "impl": "stockham"} for values in LONG_FFTS]
    entries.append({"workload": "convolve", "set": LONG_CONVOLUTION, "impl": "stockham"})
    return write_suite(gpugauge, *entries)


def in_process(device, out="report.json"):
    """The flags for a run under a checker."""
    return ["--device", device, "--in-process", "--no-guard-zones", "--no-timing", "--out", out]
