"""The harness's buffers as each library's own arrays, without a copy."""

import contextlib
import ctypes
import importlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpugauge._errors import Error, Unsupported

#: The harness's names of element types, and NumPy's and PyTorch's.
TYPES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "complex-f32": "complex64",
    "complex-f64": "complex128",
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
HARNESS_TYPES = {theirs: ours for ours, theirs in TYPES.items()}
#: NaN in every float type.
POISON_BYTE = 0xFF


def dtype_name(dtype: Any) -> str:
    """ "float32", from a type of NumPy, CuPy or PyTorch, or from a name."""
    if isinstance(dtype, str) or type(dtype).__module__ == "torch":
        name = str(dtype).removeprefix("torch.")
        return TYPES.get(name, name)
    return str(np.dtype(dtype).name)


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(importlib.import_module("ml_dtypes").bfloat16 if name == "bfloat16" else name)


def library_of(array: object) -> str:
    return next(
        (
            package
            for ancestor in type(array).__mro__
            if (package := ancestor.__module__.partition(".")[0]) in ("torch", "cupy", "pyopencl")
        ),
        "numpy",
    )


def to_numpy(name: str, array: Any) -> NDArray[Any]:
    """A dense array on the host, from one of any library."""
    library = library_of(array)
    if library == "torch":
        host = array.detach().cpu().resolve_conj()
        if dtype_name(host.dtype) == "bfloat16":
            array = host.float().numpy().astype(numpy_dtype("bfloat16"))
        else:
            array = host.numpy()
    elif library != "numpy":
        array = array.get()
    if not isinstance(array, np.ndarray | np.generic):
        raise Error(f"{name} must be an array, not {type(array).__name__}")
    if array.dtype.name not in HARNESS_TYPES:
        raise Error(f"{name} has the type {array.dtype}; known are: {', '.join(HARNESS_TYPES)}")
    if array.size == 0:
        raise Error(f"{name} is empty: its shape is {array.shape}")
    return np.asarray(array, dtype=array.dtype.newbyteorder("="), order="C")


def to_torch(array: NDArray[Any], device: str) -> Any:
    torch = importlib.import_module("torch")
    if array.dtype.name == "bfloat16":
        return torch.tensor(array.astype(np.float32), device=device).bfloat16()
    return torch.tensor(array, device=device)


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
        self.device = device
        if device != "cpu":
            if not self.torch.cuda.is_available():
                raise Error(f"PyTorch {self.torch.__version__} cannot use this GPU")
            self.stream = self.torch.cuda.ExternalStream(queue, device=device)

    def view(self, buffer: Buffer) -> Any:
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
