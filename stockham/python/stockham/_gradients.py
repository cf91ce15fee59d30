"""Gradients for PyTorch. A transform is linear, so its gradient is its adjoint, which is another
transform: padding becomes cropping, and forward becomes inverse."""

from typing import Any

import torch  # type: ignore[import-not-found,unused-ignore]

from stockham._transforms import (
    Shape,
    Transform,
    along_axis,
    complex_type,
    is_complex,
    name_of,
)

ADJOINTS = {"c2c": "c2c_inverse", "c2c_inverse": "c2c", "r2c": "c2r", "c2r": "r2c"}


def apply(transform: Transform, x: Any, spectrum: Any = None) -> Any:
    return torch.ops.stockham.transform(
        x, spectrum, *transform._replace(input_dtype=name_of(x.dtype))
    )


def copies_of_bins(half_spectrum: Any, transform: Transform) -> Any:
    """How often each bin is in the whole spectrum: twice, but for those that mirror themselves."""
    axis = transform.axes[-1] - len(transform.shape)
    bins = torch.arange(half_spectrum.shape[axis], device=half_spectrum.device)
    copies = 1 + (2 * bins % transform.lengths[-1] != 0)
    return copies.to(torch.float32).reshape(-1, *[1] * (-1 - axis))


def adjoint(transform: Transform, gradient: Any, input_shape: Shape, spectrum: Any) -> Any:
    kind, dtype = transform.kind, transform.input_dtype
    shape = list(transform.shape)
    padding = [0] * (2 * len(shape))
    for axis, length in zip(transform.axes, transform.lengths, strict=True):
        extent = input_shape[axis - len(shape)]
        read = length // 2 + 1 if kind == "c2r" and axis == transform.axes[-1] else length
        shape[axis] = min(extent, read)
        padding[-1 - 2 * axis] = extent - shape[axis]

    if kind == "r2c":
        gradient = gradient / copies_of_bins(gradient, transform)
    has_real_input = kind.startswith("c2c") and not is_complex(dtype)
    back = transform._replace(
        kind=ADJOINTS.get(kind, kind),
        shape=tuple(shape),
        dtype=complex_type(dtype) if has_real_input else dtype,
    )
    result = apply(back, gradient, None if spectrum is None else spectrum.conj().resolve_conj())
    if kind == "c2r":
        result = result * copies_of_bins(result, transform)
    if has_real_input:
        result = result.real
    if any(each != 0 for each in padding):  # the transform never read the input's end
        result = torch.nn.functional.pad(result, padding)
    return result.sum_to_size(input_shape)


def spectrum_gradient(transform: Transform, gradient: Any, x: Any, spectrum: Any) -> Any:
    """The correlation of the input with the gradient, as a spectrum."""
    kind = "r2c" if transform.kind == "convolve_real" else "c2c"

    def bins_of(signal: Any) -> Any:
        forward = along_axis(
            tuple(signal.shape), signal.dtype, kind, transform.lengths[0], -1, None
        )
        return apply(forward._replace(dtype=name_of(spectrum.dtype)), signal)

    result = (bins_of(gradient) * bins_of(x).conj()).sum_to_size(spectrum.shape)
    return result * copies_of_bins(result, transform) if kind == "r2c" else result


def gradients(
    transform: Transform, gradient: Any, input_shape: Shape | None, x: Any, spectrum: Any
) -> tuple[Any, Any]:
    """Of the input if its shape is given, and of the filter's spectrum if the input is given."""
    return (
        None if input_shape is None else adjoint(transform, gradient, input_shape, spectrum),
        None if x is None else spectrum_gradient(transform, gradient, x, spectrum),
    )


def differentiable_spectrogram(x: Any, transform: Transform) -> Any:
    """Step by step, since the gradient needs the bins, which the fused kernel never writes."""
    (n,), dtype = transform.lengths, getattr(torch, transform.dtype)
    frames = x.to(dtype).unfold(-1, n, transform.hop)
    if transform.has_window:
        frames = frames * torch.hann_window(n, dtype=dtype, device=x.device)
    bins = apply(along_axis(tuple(frames.shape), dtype, "r2c", n, -1, None), frames)
    power = torch.view_as_real(bins).square().sum(dim=-1)
    return 10 * power.clamp(min=torch.finfo(dtype).tiny).log10()
