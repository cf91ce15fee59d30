"""CuPy's arrays, on its current stream and from its allocator."""

import math
from typing import Any

import cupy  # type: ignore[import-not-found,import-untyped,unused-ignore]

from stockham._calls import Call, Library, captured_plans
from stockham._library import CTransform, Plan, pack_buffers


class CuPy(Library):
    def layout(self, array: Any) -> tuple[Any, ...]:
        if not isinstance(array, cupy.ndarray):
            raise TypeError(f"stockham: out must be a CuPy array, not {type(array).__name__}")
        data = array.data
        return data.device_id, array.dtype, array.shape, array.strides, data.ptr & 15

    def start(self, array: Any) -> tuple[int, int]:
        return 0, array.data.ptr

    def dtype(self, name: str) -> Any:
        return cupy.dtype(name)

    def copy(self, array: Any, dtype: str) -> Any:
        with array.device:
            return array.astype(dtype, order="C")

    def empty(self, x: Any, call: Call) -> Any:
        shape, itemsize = call.shape, call.dtype.itemsize
        with x.device:
            memory = cupy.cuda.alloc(math.prod(shape) * itemsize)
        return cupy.ndarray(shape, call.dtype, memory, [each * itemsize for each in call.strides])

    def plan(self, x: Any, transform: CTransform) -> Plan:
        with x.device:
            # These make the device's context the thread's, and load the NVRTC that CuPy uses.
            cupy.cuda.runtime.setDevice(x.device.id)
            cupy.cuda.nvrtc.getVersion()
            return Plan(transform)

    def is_capturing(self) -> bool:
        stream = cupy.cuda.get_current_stream()
        return bool(stream.ptr and stream.is_capturing())

    def launch(self, plan: Plan, x: Any, spectrum: Any, out: Any) -> None:
        with x.device:
            if self.is_capturing():
                captured_plans.add(plan)
            # The pool gives this memory only to later work on the same stream.
            scratch = cupy.cuda.alloc(plan.scratch_bytes)
            bins = 0 if spectrum is None else spectrum.data.ptr
            buffers = pack_buffers(x.data.ptr, out.data.ptr, bins, scratch.ptr, 0, 0, 0, 0)
            plan.run(cupy.cuda.get_current_stream().ptr, buffers)


run = CuPy().run
