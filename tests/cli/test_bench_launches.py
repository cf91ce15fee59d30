"""Every kind of argument and launch, and named problems."""

import pytest
from bench_files import DOUBLE, QUICKLY, kernel, write_bench
from conftest import ROOT

OPENCL = """
typedef float real;
typedef struct { float scale; int count; } Settings;
#define TWICE(name, ...) kernel void name(global const float* x, global float* y, __VA_ARGS__)
#define I get_global_id(0)
TWICE(by_struct, Settings it) { if (I < it.count) y[I] = it.scale * x[I]; }
TWICE(by_vector, float2 it) { y[I] = it.x * x[I] + it.y; }
TWICE(by_stride, int step) { y[I] = 2 * x[I * step]; }
TWICE(by_typedef, real scale) { y[I] = scale * x[I]; }
TWICE(by_local, local float* a, int two, local float* b) {
  a[get_local_id(0)] = x[I];
  b[get_local_id(0)] = two;
  y[I] = a[get_local_id(0)] * b[get_local_id(0)];
}
TWICE(by_image, read_only image2d_t image) {}
"""
CUDA = """
#include <cooperative_groups.h>
struct Settings { float scale; int count; };
#define TWICE(name, ...) __global__ void name(const float* x, float* y, __VA_ARGS__)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
TWICE(by_struct, Settings it) { if (I < it.count) y[I] = it.scale * x[I]; }
TWICE(by_vector, float2 it) { y[I] = it.x * x[I] + it.y; }
TWICE(by_stride, int step) { y[I] = 2 * x[I * step]; }
TWICE(by_address, const float* second) { y[I] = x[I] + second[int(I) - 1]; }
TWICE(by_grid, int two) { cooperative_groups::this_grid().sync(); y[I] = two * x[I]; }
#if __CUDA_ARCH__ >= 900
TWICE(by_cluster, int) { y[I] = cooperative_groups::this_cluster().num_blocks() * x[I]; }
#endif
"""
TYPES = """
import ctypes
RECORD = np.dtype([("scale", "f4"), ("count", "i4")])
class Settings(ctypes.Structure):
    _fields_ = [("scale", ctypes.c_float), ("count", ctypes.c_int)]
"""


def outcomes(gpugauge, device, launches):
    """`launches` has each one's entry, its arguments after x and y, and more keywords."""
    file, source = ("k.cu", CUDA) if device.startswith("cuda") else ("k.cl", OPENCL)
    (gpugauge.folder / file).write_text(source)
    lines = [
        kernel(file, f"k{i}", entry=repr(entry), args=f'["x", "y", {more}]', **dict(keywords))
        for i, (entry, more, *keywords) in enumerate(launches)
    ]
    bench = write_bench(gpugauge.folder, DOUBLE, TYPES, *lines)
    results = gpugauge.run(bench, "--device", device, "--no-timing", expect=None)["results"]
    return [each["message"] or each["status"] for each in results]


def test_values_go_by_value_and_must_have_the_right_size(gpugauge, kernel_device):
    *right, too_large = outcomes(
        gpugauge,
        kernel_device,
        [
            ("by_struct", "lambda n: np.array((2, n), RECORD)[()]"),
            ("by_struct", "lambda x: Settings(2, x.shape[0])"),
            ("by_vector", "np.float32([2, 0])"),
            ("by_stride", "lambda x: x.strides[0]"),
            ("by_vector", "np.float64([2, 0])"),
        ],
    )
    assert right == ["pass"] * 4 and "argument 3 has 16 bytes" in too_large


def test_local_pointers_typedefs_and_images(gpugauge, kernel_device):
    if kernel_device.startswith("cuda"):
        pytest.skip("these are OpenCL's")
    local, shared, size, typed, mistyped, image = outcomes(
        gpugauge,
        kernel_device,
        [
            ("by_local", "gg.local(128), 2, gg.local(lambda n: n)"),
            ("by_local", "2", ("shared_bytes", 128)),
            ("by_local", "128, 2, 128"),
            ("by_typedef", "2.0"),
            ("by_typedef", "2"),
            ("by_image", '"x"'),
        ],
    )
    assert [local, shared, typed] == ["pass"] * 3
    assert "gg.local" in size and "argument 3" in mistyped and "pyopencl" in image


def test_addresses_clusters_cooperation_and_tensor_maps(gpugauge, cuda_gpu):
    *plain, cluster = outcomes(
        gpugauge,
        cuda_gpu,
        [
            ("by_address", "lambda x: x.address + 4"),
            ("by_grid", "2", ("cooperative", True)),
            ("by_cluster", "0", ("cluster", 2)),
        ],
    )
    assert plain == ["pass"] * 2
    if "does not compile" in cluster:
        pytest.skip("the card has neither clusters nor tensor maps")
    assert cluster == "pass"
    gpugauge.run(ROOT / "examples/python/tma_transpose.py", "--device", cuda_gpu, *QUICKLY)


def test_named_problems_run_in_place_of_the_defaults(gpugauge):
    named = DOUBLE.replace(
        "n=256", 'n=256, k=1, problems={"small <b>": {"n": 32}, "deep": {"k": 8}}'
    )
    bench = write_bench(gpugauge.folder, named, 'double.implementation("f")(lambda x: x + x)')
    results = gpugauge.run(bench, "--no-timing")["results"]
    assert [(each["title"], each["params"]) for each in results] == [
        ("small <b>", {"n": 32, "k": 1}),
        ("deep", {"n": 256, "k": 8}),
    ]
    for command in (["show"], ["diff", "report.json"]):
        assert "deep: double/n=256,k=8" in gpugauge(*command, "report.json").stdout
    results = gpugauge.run(bench, "--no-timing", "--set=n=64")["results"]
    assert [each.get("title") for each in results] == [None, "deep"]
