"""The array libraries that the package `stockham` takes, behind one interface for its tests."""

import functools
import importlib
import os
import sys

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "stockham/python"))
stockham = importlib.import_module("stockham")


def seeds(arrays, on_cpu, on_gpu):
    """A CPU takes a second or two to compile each kernel, so it gets all only in the wide tests."""
    return range(on_gpu if arrays.is_gpu or "STOCKHAM_TEST_ALL" in os.environ else on_cpu)


def noise(rng, shape, dtype):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return (values * (100 if np.dtype(dtype).kind == "i" else 1)).astype(dtype)


def assert_close(found, expected, note=""):
    """By the relative L2 error, within what the result's type allows."""
    limit = {2: 1e-3, 4: 1e-6, 8: 2e-15}[found.real.itemsize]
    assert found.shape == expected.shape, note
    assert np.linalg.norm((found - expected).ravel()) <= limit * np.linalg.norm(expected.ravel()), (
        note
    )


@functools.cache
def opencl_queue(kind):
    cl = pytest.importorskip("pyopencl")
    try:
        platforms = cl.get_platforms()
    except cl.LogicError:
        platforms = []
    for device in (device for platform in platforms for device in platform.get_devices()):
        if device.type & getattr(cl.device_type, kind):
            return cl.CommandQueue(cl.Context([device]))
    return pytest.skip(f"no OpenCL {kind}")


class PyOpenCL:
    def __init__(self, kind):
        self.is_gpu, self.queue = kind == "GPU", opencl_queue(kind)
        self.module = pytest.importorskip("pyopencl.array")

    def put(self, values):
        return self.module.to_device(self.queue, np.ascontiguousarray(values))

    def get(self, array):
        return array.get()

    def plan(self, transform):
        return stockham._library.Plan(transform, self.queue.int_ptr)

    def run(self, plan, arrays, offsets):
        buffers = stockham._library.pack_buffers(*(a.base_data.int_ptr for a in arrays), *offsets)
        plan.run(self.queue.int_ptr, buffers)


class CuPy:
    is_gpu = True

    def __init__(self):
        self.module = pytest.importorskip("cupy")

    def put(self, values):
        return self.module.asarray(np.ascontiguousarray(values))

    def get(self, array):
        return array.get()

    def plan(self, transform):
        return stockham._library.Plan(transform)

    def run(self, plan, arrays, offsets):
        buffers = stockham._library.pack_buffers(*(a.data.ptr for a in arrays), *offsets)
        plan.run(0, buffers)


class PyTorch:
    is_gpu = True

    def __init__(self):
        self.module = pytest.importorskip("torch")
        if not self.module.cuda.is_available():
            pytest.skip("PyTorch has no GPU")

    def put(self, values):
        return self.module.tensor(np.ascontiguousarray(values), device="cuda")

    def get(self, array):
        return array.cpu().numpy()


LIBRARIES = [
    pytest.param(lambda: PyOpenCL("CPU"), id="opencl-cpu"),
    pytest.param(lambda: PyOpenCL("GPU"), id="opencl-gpu", marks=pytest.mark.gpu),
    pytest.param(CuPy, id="cupy", marks=pytest.mark.gpu),
    pytest.param(PyTorch, id="torch", marks=pytest.mark.gpu),
]
#: One for each API and kind of device.
APIS = LIBRARIES[:3]
