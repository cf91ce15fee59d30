"""The harness's buffers as each library's own arrays, without a copy."""

import contextlib
import ctypes
import importlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpugauge._arrays import POISON_BYTE, TYPES, numpy_dtype
from gpugauge._errors import Error, Unsupported


@dataclass
class Buffer:
    """One of a problem's buffers on a device. An untyped one is a row of bytes."""

    name: str
    is_output: bool
    address: int
    size_bytes: int
    type: str
    shape: list[int]
    strides: list[int]
    reference_strides: list[int]

    @property
    def dtype(self) -> str:
        if self.type not in TYPES:
            raise Unsupported(f"{self.name} has the type {self.type}, which the library lacks")
        return TYPES[self.type]

    def byte_strides(self) -> tuple[int, ...]:
        return tuple(stride * numpy_dtype(self.dtype).itemsize for stride in self.strides)


class NumPy:
    """How one library sees the buffers, and runs on the timed stream."""

    stream: Any = None

    def __init__(self, device: str, queue: int) -> None:
        pass

    def view(self, buffer: Buffer) -> Any:
        memory = (ctypes.c_char * buffer.size_bytes).from_address(buffer.address)
        dtype = numpy_dtype(buffer.dtype)
        return np.ndarray(buffer.shape, dtype, memoryview(memory), strides=buffer.byte_strides())

    def on_stream(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def copy(self, target: Any, source: Any) -> None:
        target[...] = source

    def strides(self, array: Any) -> list[int]:
        return [step // array.dtype.itemsize for step in array.strides]

    def is_plain(self, array: Any) -> bool:
        """Whether it is no more than its memory. A subclass may work whenever it is read."""
        return type(array) is np.ndarray

    def empty_caches(self) -> None:
        """Gives back the memory and the plans that the library keeps for later."""

    def memory_of(self, array: Any) -> Any:
        """The object that owns the array's memory. None if the library did not allocate it."""
        while isinstance(array, np.ndarray) and not array.flags.owndata:
            array = array.base
        return array if isinstance(array, np.ndarray) else None

    def poison(self, memory: Any) -> None:
        ctypes.memset(memory.ctypes.data, POISON_BYTE, memory.nbytes)

    def poison_unless_held(self, memories: list[Any]) -> None:
        """Empties the list. An allocator hands out a freed block as it was, so an empty array could
        hold the last right answer. But memory that anything else refers to is the user's data."""
        memories.insert(0, object())
        *references, of_unheld = [sys.getrefcount(each) for each in reversed(memories)]
        for count in references:
            memory = memories.pop()
            if count == of_unheld:
                self.poison(memory)
        memories.clear()


class Torch(NumPy):
    def __init__(self, device: str, queue: int) -> None:
        self.torch = importlib.import_module("torch")
        # PyTorch calls every vendor's GPU "cuda".
        self.device = device = "cuda:" + device.partition(":")[2] if ":" in device else device
        if device != "cpu":
            if not self.torch.cuda.is_available():
                raise Error(f"PyTorch {self.torch.__version__} cannot use this GPU")
            self.stream = self.torch.cuda.ExternalStream(queue, device=device)

    def view(self, buffer: Buffer) -> Any:
        if not buffer.size_bytes:
            dtype = getattr(self.torch, buffer.dtype)
            return self.torch.empty(buffer.shape, dtype=dtype, device=self.device)
        if self.device == "cpu":
            memory = (ctypes.c_char * buffer.size_bytes).from_address(buffer.address)
            raw = self.torch.frombuffer(memory, dtype=self.torch.uint8)
        else:
            raw = self.torch.as_tensor(DeviceBytes(buffer), device=self.device)
        typed = raw.view(getattr(self.torch, buffer.dtype))
        return typed.as_strided(buffer.shape, buffer.strides)

    @contextlib.contextmanager
    def on_stream(self) -> Iterator[None]:
        stream = self.torch.cuda.stream(self.stream) if self.stream else contextlib.nullcontext()
        with stream, self.torch.no_grad():
            yield

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def copy(self, target: Any, source: Any) -> None:
        target.copy_(source)

    def strides(self, array: Any) -> list[int]:
        return list(array.stride())

    def is_plain(self, array: Any) -> bool:
        is_tensor = type(array) in (self.torch.Tensor, self.torch.nn.Parameter)
        return is_tensor and not (array.is_conj() or array.is_neg())

    def empty_caches(self) -> None:
        if self.device != "cpu":
            self.torch.backends.cuda.cufft_plan_cache[self.device].clear()
            self.torch.cuda.empty_cache()

    def memory_of(self, array: Any) -> Any:
        # Memory that PyTorch has only borrowed, as from NumPy, cannot be resized.
        storage = array.untyped_storage()
        return storage if storage.resizable() else None

    def poison(self, memory: Any) -> None:
        # Tensors refer to a storage from C++, where Python's count does not see them.
        if self.torch._C._storage_Use_Count(memory._cdata) == 1:
            memory.fill_(POISON_BYTE)


class DeviceBytes:
    def __init__(self, buffer: Buffer) -> None:
        self.__cuda_array_interface__ = {
            "shape": (buffer.size_bytes,),
            "typestr": "|u1",
            "data": (buffer.address, False),
            "version": 2,
        }


class CuPy(NumPy):
    def __init__(self, device: str, queue: int) -> None:
        self.cupy = importlib.import_module("cupy")
        self.ordinal = int(device.partition(":")[2])
        self.cupy.cuda.Device(self.ordinal).use()
        self.stream = self.cupy.cuda.ExternalStream(queue, self.ordinal)

    def view(self, buffer: Buffer) -> Any:
        cuda = self.cupy.cuda
        memory = cuda.UnownedMemory(buffer.address, buffer.size_bytes, None, self.ordinal)
        dtype, pointer = numpy_dtype(buffer.dtype), cuda.MemoryPointer(memory, 0)
        return self.cupy.ndarray(buffer.shape, dtype, pointer, buffer.byte_strides())

    def on_stream(self) -> Any:
        return self.stream

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def is_plain(self, array: Any) -> bool:
        return type(array) is self.cupy.ndarray

    def empty_caches(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()

    def memory_of(self, array: Any) -> Any:
        memory = array.data.mem
        return None if isinstance(memory, self.cupy.cuda.UnownedMemory) else memory

    def poison(self, memory: Any) -> None:
        self.cupy.cuda.MemoryPointer(memory, 0).memset_async(POISON_BYTE, memory.size, self.stream)


class PyOpenCL(NumPy):
    def __init__(self, device: str, queue: int) -> None:
        self.opencl = importlib.import_module("pyopencl")
        self.arrays = importlib.import_module("pyopencl.array")
        self.stream = self.opencl.CommandQueue.from_int_ptr(queue)

    def view(self, buffer: Buffer) -> Any:
        return self.arrays.Array(
            self.stream,
            tuple(buffer.shape),
            numpy_dtype(buffer.dtype),
            data=self.opencl.Buffer.from_int_ptr(buffer.address),
            strides=buffer.byte_strides(),
        )

    def address(self, array: Any) -> int:
        return int(array.base_data.int_ptr)

    def copy(self, target: Any, source: Any) -> None:
        if not (target.flags.c_contiguous and source.flags.c_contiguous):
            raise Error("PyOpenCL cannot copy a strided array: write into the output instead")
        self.opencl.enqueue_copy(
            self.stream,
            target.base_data,
            source.base_data,
            byte_count=source.nbytes,
            src_offset=source.offset,
        )

    def is_plain(self, array: Any) -> bool:
        return type(array) is self.arrays.Array and array.size > 0

    def memory_of(self, array: Any) -> Any:
        memory = array.base_data
        is_part = memory.get_info(self.opencl.mem_info.ASSOCIATED_MEMOBJECT) is not None
        return None if is_part else memory

    def poison(self, memory: Any) -> None:
        self.opencl.enqueue_fill_buffer(self.stream, memory, np.uint8(POISON_BYTE), 0, memory.size)


LIBRARIES: Mapping[str, type[NumPy]] = {
    "numpy": NumPy,
    "torch": Torch,
    "cupy": CuPy,
    "pyopencl": PyOpenCL,
}
