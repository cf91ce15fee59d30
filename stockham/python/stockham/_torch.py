"""PyTorch's tensors, on its current stream and from its allocator.

A plain call goes straight to the library. One that autograd, torch.compile or another of PyTorch's
tracers must see goes through the operator `stockham::transform`, which takes the host longer.
"""

from typing import Any

import torch  # type: ignore[import-not-found,unused-ignore]

from stockham._calls import Call, Describe, Library, as_given, captured_plans, check_out
from stockham._gradients import differentiable_spectrogram, gradients
from stockham._library import CTransform, Plan, Unsupported, failure, pack_buffers, run_cuda
from stockham._transforms import Transform, name_of, strides_like

forward_ad = torch.autograd.forward_ad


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
        return x.new_empty_strided(call.transform.shape, call.strides, dtype=call.dtype)

    def plan(self, x: Any, transform: CTransform) -> Plan:
        if not x.is_cuda or torch.version.cuda is None:
            raise Unsupported(f"stockham takes tensors on NVIDIA's GPUs, not on {x.device}")
        with torch.cuda.device(x.device):
            return Plan(transform)

    def is_capturing(self) -> bool:
        return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())

    def launch(self, plan: Plan, x: Any, spectrum: Any, out: Any) -> None:
        # torch.cuda.current_stream() takes longer than a launch.
        stream = torch._C._cuda_getCurrentRawStream(x.get_device())
        if stream and torch.cuda.is_current_stream_capturing():
            captured_plans.add(plan)
        # The allocator gives this memory only to later work on the same stream.
        scratch = x.new_empty(plan.scratch_bytes, dtype=torch.uint8) if plan.scratch_bytes else None
        buffers = pack_buffers(
            x.data_ptr(),
            out.data_ptr(),
            0 if spectrum is None else spectrum.data_ptr(),
            0 if scratch is None else scratch.data_ptr(),
            *(0, 0, 0, 0),
        )
        if status := run_cuda(plan.handle, stream, buffers):
            raise failure(status)


library = Torch()


def is_plain(tensor: Any) -> bool:
    """Whether its memory holds its values, and nothing needs to know what becomes of it."""
    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and not (tensor.requires_grad and torch.is_grad_enabled())
        and not tensor.is_conj()
        and not tensor.is_neg()
    )


def is_watched() -> bool:
    return bool(
        torch.compiler.is_compiling()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or forward_ad._current_level >= 0
    )


def run(describe: Describe, arguments: tuple[Any, ...], x: Any, spectrum: Any, out: Any, /) -> Any:
    if is_watched() or not is_plain(x) or not (spectrum is None or is_plain(spectrum)):
        return run_operator(describe(tuple(x.shape), x.dtype, *arguments), x, spectrum, out)
    if out is not None:
        if not is_plain(out):
            return run_operator(describe(tuple(x.shape), x.dtype, *arguments), x, spectrum, out)
        torch.autograd.graph.increment_version(out)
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
