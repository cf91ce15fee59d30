"""PyOpenCL's arrays, on their own queue and from their own allocator."""

import functools
from typing import Any

import numpy as np
import pyopencl as cl  # type: ignore[import-not-found,import-untyped,unused-ignore]
from pyopencl.array import Array  # type: ignore[import-not-found,import-untyped,unused-ignore]

from stockham._calls import Call, Library
from stockham._library import CTransform, Plan, Unsupported, pack_buffers
from stockham._transforms import PARTS, Shape, is_complex

#: OpenCL C's name for each type, as far as copying it goes.
C_TYPES = {
    **{"int8": "char", "int16": "short", "int32": "int", "int64": "long", "bool": "uchar"},
    **{"uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulong"},
    **{"float16": "ushort", "bfloat16": "ushort", "float32": "float", "float64": "double"},
}
WIDENED = {"float16": "vload_half(0, (global const half*)at)", "bfloat16": "as_float(*at << 16)"}


@functools.lru_cache(maxsize=64)
def gather_program(context: Any, shape: Shape, strides: Shape, source: str, target: str) -> Any:
    """PyOpenCL itself copies and converts only contiguous arrays."""
    part, target_part = PARTS.get(source, source), PARTS.get(target, target)
    steps = "".join(
        f"start += rest % {n} * {stride}L; rest /= {n};"
        for n, stride in zip(shape[::-1], strides[::-1], strict=True)
    )
    first = "*at" if part == target_part else WIDENED.get(part, "*at")
    second = "at[1]" if is_complex(source) else "0"
    stores = f"out[2 * i] = {first}; out[2 * i + 1] = {second};"
    text = f"""
        kernel void gather(global const char* in, long start, global {C_TYPES[target_part]}* out) {{
          const long i = get_global_id(0);
          long rest = i;
          {steps}
          global const {C_TYPES[part]}* at = (global const {C_TYPES[part]}*)(in + start);
          {stores if is_complex(target) else f"out[i] = {first};"}
        }}"""
    return cl.Program(context, text).build()


class PyOpenCL(Library):
    # It can read back only contiguous arrays.
    keeps_order = False

    def layout(self, array: Any) -> tuple[Any, ...]:
        if not isinstance(array, Array):
            raise TypeError(f"stockham: out must be a PyOpenCL array, not {type(array).__name__}")
        if array.queue is None:
            raise ValueError("stockham: the array has no queue; give it one with with_queue()")
        if array.size and not isinstance(array.base_data, cl.MemoryObjectHolder):
            raise Unsupported("stockham takes arrays in buffers, not in shared virtual memory")
        device = (array.context.int_ptr, array.queue.device.int_ptr)
        return device, array.dtype, array.shape, array.strides, array.offset & 15

    def start(self, array: Any) -> tuple[int, int]:
        if not array.size:
            return 0, 0
        buffer = array.base_data
        whole = buffer.associated_memobject or buffer
        return whole.int_ptr, buffer.offset + array.offset

    def dtype(self, name: str) -> Any:
        return np.dtype(name)

    def copy(self, array: Any, dtype: str) -> Any:
        source = array.dtype.name
        part_bytes = array.dtype.itemsize // (2 if is_complex(source) else 1)
        if any(each % part_bytes for each in (array.offset, *array.strides)):
            raise ValueError("stockham: the array is not aligned to its type")
        result = Array(array.queue, array.shape, dtype, allocator=array.allocator)
        program = gather_program(array.context, array.shape, array.strides, source, dtype)
        arguments = (array.base_data, np.int64(array.offset), result.base_data)
        gather = cl.Kernel(program, "gather")
        gather.set_args(*arguments)
        items = (int(array.size),)
        cl.enqueue_nd_range_kernel(array.queue, gather, items, None, wait_for=array.events)
        return result

    def empty(self, x: Any, call: Call) -> Any:
        return Array(x.queue, call.shape, call.dtype, allocator=x.allocator)

    def plan(self, x: Any, transform: CTransform) -> Plan:
        return Plan(transform, x.queue.int_ptr)

    def launch(self, plan: Plan, x: Any, spectrum: Any, out: Any) -> None:
        queue = x.queue
        scratch = None
        if plan.scratch_bytes:
            scratch = Array(queue, plan.scratch_bytes, np.uint8, allocator=x.allocator)
        arrays = (x, out, spectrum, scratch)
        if events := [event for each in arrays if each is not None for event in each.events]:
            cl.enqueue_barrier(queue, wait_for=events)
        buffers = pack_buffers(
            *(0 if each is None else each.base_data.int_ptr for each in arrays),
            *(0 if each is None else each.offset for each in arrays),
        )
        plan.run(queue.int_ptr, buffers)
        out.add_event(cl.enqueue_marker(queue))


run = PyOpenCL().run
