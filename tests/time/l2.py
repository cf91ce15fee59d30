"""One case sets a part of the L2 cache aside, and its neighbours note how much is."""

import ctypes as c

import cupy
import numpy as np

import gpugauge as gg

# As a bench file with weights on the GPU does.
WEIGHTS = cupy.empty(1)


@gg.workload(mb=8)
def passes(rng, mb):
    return {"x": rng.random(mb << 18, dtype=np.float32)}


@passes.reference
def reference(x):
    return {"y": x + 4}


class Window(c.Structure):
    _fields_ = [
        ("base", c.c_void_p),
        ("bytes", c.c_size_t),
        ("ratio", c.c_float),
        ("hit", c.c_int),
        ("miss", c.c_int),
        ("pad", c.c_char * 64),
    ]


def driver():
    return c.CDLL("libcuda.so.1")


def note(who):
    value = c.c_size_t()
    driver().cuCtxGetLimit(c.byref(value), 6)  # CU_LIMIT_PERSISTING_L2_CACHE_SIZE
    with open("set-aside.txt", "a") as file:
        print(who, value.value, file=file)


def work(x, y):
    cupy.add(x, np.float32(1), out=y)
    for _ in range(3):
        cupy.add(y, np.float32(1), out=y)


def reserve(x, stream):
    most = c.c_int()
    assert driver().cuDeviceGetAttribute(c.byref(most), 108, 0) == 0
    assert driver().cuCtxSetLimit(6, c.c_size_t(most.value)) == 0
    window = Window(x.data.ptr, x.nbytes, 1.0, 2, 1)
    assert driver().cuStreamSetAttribute(c.c_void_p(stream.ptr), 1, c.byref(window)) == 0


passes.implementation("a-before", using="cupy", setup=lambda: note("a-before"))(work)
passes.implementation("b-persists", using="cupy", setup=reserve)(work)
passes.implementation("c-after", using="cupy", setup=lambda: note("c-after"))(work)
