"""PyTorch's tensors, on its current stream and from its allocator.

A plain call goes straight to the library. One that autograd, torch.compile or another of PyTorch's
tracers must see goes through the operator `stockham::transform`, which takes the host longer.
"""

from collections.abc import Callable
from typing import Any

import torch  # type: ignore[import-not-found,unused-ignore]

from stockham._calls import Call, Describe, Library, as_given, calls, captured_plans, check_out
from stockham._gradients import differentiable_spectrogram, gradients
from stockham._library import CTransform, Plan, Unsupported, pack_buffers
from stockham._transforms import Transform, name_of, strides_like

# PyTorch's public functions for these take the host as long as a launch does. The code that
# torch.compile writes calls the same ones.
native = torch._C
forward_ad = torch.autograd.forward_ad
is_compiling = torch.compiler.is_dynamo_compiling
Tensor = torch.Tensor
PLAIN_TYPES = (Tensor, torch.nn.Parameter)


class Torch(Library):
    strides_are_bytes = False

    def layout(self, array: Any) -> tuple[Any, ...]:
        return array.get_device(), array.dtype, array.shape, array.stride(), array.data_ptr() & 15

    def start(self, array: Any) -> tuple[int, int]:
        return 0, array.data_ptr()

    def dtype(self, name: str) -> Any:
        return getattr(torch, name)

    def copy(self, array: Any, dtype: str) -> Any:
        return array.to(self.dtype(dtype), copy=True)

    def empty(self, x: Any, call: Call) -> Any:
        return x.new_empty_strided(call.shape, call.strides, dtype=call.dtype)

    def plan(self, x: Any, transform: CTransform) -> Plan:
        if not x.is_cuda or torch.version.cuda is None:
            raise Unsupported(f"stockham takes tensors on NVIDIA's GPUs, not on {x.device}")
        with torch.cuda.device(x.device):
            return Plan(transform)

    def is_capturing(self) -> bool:
        return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())

    def launch(self, plan: Plan, x: Any, spectrum: Any, out: Any) -> None:
        bins = 0 if spectrum is None else spectrum.data_ptr()
        device = x.get_device()
        previous = torch.cuda._exchange_device(device)
        try:
            launch(plan, device, x.data_ptr(), out.data_ptr(), bins)
        finally:
            torch.cuda._maybe_exchange_device(previous)


def launch(plan: Plan, device: int, x: int, out: int, spectrum: int) -> None:
    """With the arrays' addresses, on a device that is current."""
    stream = native._cuda_getCurrentRawStream(device)
    if stream and native._cuda_isCurrentStreamCapturing():
        captured_plans.add(plan)
    size = plan.scratch_bytes
    scratch = size and native._cuda_cudaCachingAllocator_raw_alloc(size, stream)
    try:
        plan.run(stream, pack_buffers(x, out, spectrum, scratch, 0, 0, 0, 0))
    finally:
        if scratch:  # the allocator gives it only to later work on the same stream
            native._cuda_cudaCachingAllocator_raw_delete(scratch)


def repeater(call: Call, plan: Plan, first: Any) -> Callable[[Any], Any]:
    """One of torch.compile's guards checks at once a tensor's type, device, layout and lazy flags,
    and that it needs no gradient."""
    guards = native._dynamo.guards
    is_alike = guards.TensorGuards(
        first, dynamic_dims_sizes=[list(first.shape)], dynamic_dims_strides=[list(first.stride())]
    ).check
    empty, current_device = guards._empty_strided_cuda, native._cuda_getDevice
    layout = (call.shape, call.strides, call.dtype)
    device, start = first.get_device(), first.data_ptr() & 15

    def repeat(x: Any) -> Any:
        if is_alike(x) and (address := x.data_ptr()) & 15 == start and current_device() == device:
            out = empty(*layout)
            launch(plan, device, address, out.data_ptr(), 0)
            return out
        return None

    return repeat


library = Torch()


def needs_operator(tensor: Any) -> bool:
    """Whether its memory does not hold its values, or autograd must know what becomes of it."""
    return bool(
        type(tensor) not in PLAIN_TYPES
        or (tensor.requires_grad and torch.is_grad_enabled())
        or tensor.is_conj()
        or tensor.is_neg()
    )


def run(describe: Describe, arguments: tuple[Any, ...], x: Any, spectrum: Any, out: Any, /) -> Any:
    is_traced = (
        is_compiling()
        or native._len_torch_dispatch_stack()
        or native._are_functorch_transforms_active()
        or native._is_tracing()
        or forward_ad._current_level >= 0
    )
    key = None
    if not is_traced and out is None and spectrum is None and type(x) is Tensor:
        latest = calls.get(key := (describe, arguments, x.shape))
        if latest and latest.repeat and (result := latest.repeat(x)) is not None:
            return result
    if (
        is_traced
        or needs_operator(x)
        or (spectrum is not None and needs_operator(spectrum))
        or (out is not None and needs_operator(out))
    ):
        return run_operator(describe(tuple(x.shape), x.dtype, *arguments), x, spectrum, out)
    if out is not None:
        torch.autograd.graph.increment_version(out)
    elif key and x.is_cuda and not x.requires_grad:
        call = library.find(describe, arguments, x, None, None)
        if call.plan:
            call.repeat, calls[key] = repeater(call, call.plan, x), call
    return library.run(describe, arguments, x, spectrum, out)


def run_operator(transform: Transform, x: Any, spectrum: Any, out: Any) -> Any:
    if out is not None:
        if not isinstance(out, torch.Tensor):
            raise TypeError(f"stockham: out must be a tensor, not {type(out).__name__}")
        check_out(transform, tuple(out.shape), name_of(out.dtype))
        return out.copy_(run_operator(transform, x, spectrum, None))
    if forward_ad._current_level >= 0:
        raise Unsupported("stockham has gradients, but no forward-mode derivatives")
    x = x.to(getattr(torch, transform.input_dtype))
    if transform.kind == "spectrogram" and x.requires_grad and torch.is_grad_enabled():
        return differentiable_spectrogram(x, transform)
    return torch.ops.stockham.transform(x, spectrum, *transform)


def transform_of(kind: str, axes: Any, lengths: Any, shape: Any, *others: Any) -> Transform:
    """From the operator's arguments, which are its fields with lists for tuples."""
    return Transform(kind, tuple(axes), tuple(lengths), tuple(shape), *others)


def compute(x: Any, spectrum: Any, *fields: Any) -> Any:
    return library.run(as_given, (transform_of(*fields),), x, spectrum, None)


def describe_result(x: Any, _spectrum: Any, *fields: Any) -> Any:
    transform = transform_of(*fields)
    strides = strides_like(transform.shape, x.shape, x.stride())
    return x.new_empty_strided(transform.shape, strides, dtype=getattr(torch, transform.dtype))


def remember(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    x, spectrum, *fields = inputs
    ctx.transform, ctx.input_shape = transform_of(*fields), tuple(x.shape)
    # Only a filter's gradient depends on the input's values.
    ctx.save_for_backward(x if ctx.needs_input_grad[1] else None, spectrum)


def backward(ctx: Any, gradient: Any) -> tuple[Any, ...]:
    x, spectrum = ctx.saved_tensors
    input_shape = ctx.input_shape if ctx.needs_input_grad[0] else None
    found = gradients(ctx.transform, gradient, input_shape, x, spectrum)
    return (*found, *[None] * len(Transform._fields))


operator = torch.library.custom_op(
    "stockham::transform",
    compute,
    mutates_args=(),
    schema="(Tensor x, Tensor? spectrum, str kind, int[] axes, SymInt[] lengths, SymInt[] shape,"
    " str dtype, str input_dtype, float norm_power, SymInt hop, bool has_window) -> Tensor",
)
operator.register_fake(describe_result)
operator.register_autograd(backward, setup_context=remember)
