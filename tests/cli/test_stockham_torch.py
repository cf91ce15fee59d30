"""What the package `stockham` does for PyTorch: gradients, compiling, graphs and half types."""

import ctypes
import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from device_arrays import opencl_queue, stockham

# Skipping the whole file would leave pytest no test, which CTest counts as a failure.
torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
pytestmark = pytest.mark.skipif(not torch, reason="PyTorch is not installed")


@pytest.fixture
def cuda():
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return "cuda"


@pytest.fixture
def cpu(monkeypatch):
    """Lets tensors on the host stand for a GPU's, by running their plans on OpenCL."""
    from stockham import _library, _torch

    queue, cl = opencl_queue("CPU"), pytest.importorskip("pyopencl")

    def launch(plan, *tensors):
        x, spectrum, out = tensors
        scratch = torch.empty(plan.scratch_bytes + 1, dtype=torch.uint8)
        buffers, offsets = [], []
        for each in (x, out, x if spectrum is None else spectrum, scratch):
            storage = each.untyped_storage()
            memory = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
            buffers.append(cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=memory))
            offsets.append(each.data_ptr() - storage.data_ptr())
        packed = _library.pack_buffers(*(each.int_ptr for each in buffers), *offsets)
        plan.run(queue.int_ptr, packed)
        queue.finish()

    monkeypatch.setattr(_torch.library, "plan", lambda _, c: _library.Plan(c, queue.int_ptr))
    monkeypatch.setattr(_torch.library, "launch", launch)
    yield "cpu"
    stockham.clear_cache()


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def randn(request):
    device = request.getfixturevalue(request.param)
    torch.manual_seed(1)
    torch.compiler.reset()
    return lambda *shape, **options: torch.randn(*shape, device=device, **options)


REAL, COMPLEX = "float64", "complex128"
DIFFERENTIATED = {
    "fft of reals, padded": (lambda x: stockham.fft(x, 7, norm="ortho"), [((2, 5), REAL)]),
    "ifftn, cropped": (lambda x: stockham.ifftn(x, (2, 5), (1, 0)), [((4, 3), COMPLEX)]),
    "rfft, odd": (lambda x: stockham.rfft(x, axis=0), [((5, 2), REAL)]),
    "rfft2, cut": (lambda x: stockham.rfft2(x, (4, 4), norm="forward"), [((3, 6), REAL)]),
    "irfft, padded": (lambda x: stockham.irfft(x, 9), [((2, 3), COMPLEX)]),
    "irfft2, cropped": (lambda x: stockham.irfft2(x, (3, 4)), [((3, 4), COMPLEX)]),
    "causal": (lambda *a: stockham.convolve(*a, "causal"), [((2, 3, 4), REAL), ((3, 5), REAL)]),
    "full, complex": (stockham.convolve, [((4,), COMPLEX), ((2, 3), REAL)]),
    "circular": (lambda *a: stockham.convolve(*a, "circular"), [((2, 5), REAL), ((3,), REAL)]),
    "spectrogram": (lambda x: stockham.spectrogram(x, 6, 4), [((2, 15), REAL)]),
}


@pytest.mark.parametrize("name", DIFFERENTIATED)
def test_gradients_and_their_gradients_match_finite_differences(randn, name):
    function, layouts = DIFFERENTIATED[name]
    inputs = [
        randn(*shape, dtype=getattr(torch, dtype), requires_grad=True) for shape, dtype in layouts
    ]
    with torch.no_grad():
        plain = function(*inputs)
    torch.testing.assert_close(function(*inputs), plain)
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


def layer(fft, convolve, x, h):
    bins = fft.rfftn(x.sin().transpose(0, 1), None, (0, 2), "ortho")
    return convolve(fft.irfft(bins * 2).transpose(0, 1), h).square()


def ours(x, h):
    return layer(stockham, lambda *both: stockham.convolve(*both, mode="causal"), x, h)


def causal(x, h):
    n = x.shape[-1] + h.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(x, n) * torch.fft.rfft(h, n), n)[..., : x.shape[-1]]


@pytest.mark.parametrize("dynamic", [False, True])
def test_it_compiles_without_a_break_and_with_gradients(randn, dynamic):
    compiled = torch.compile(ours, fullgraph=True, dynamic=dynamic)
    for n in (12, 14):
        inputs = [randn(2, 3, n, requires_grad=True), randn(3, 5, requires_grad=True)]
        found, expected = compiled(*inputs), layer(torch.fft, causal, *inputs)
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)
        gradients = [torch.autograd.grad(each.sum(), inputs) for each in (found, expected)]
        torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-3)


def test_the_very_first_call_may_be_a_compiled_one():
    code = """if True:
        import stockham, torch
        compiled = torch.compile(lambda x: stockham.rfft(x), fullgraph=True, backend="aot_eager")
        assert compiled(torch.empty(4, 8, device="meta")).shape == (4, 5)"""
    subprocess.run(
        [sys.executable, "-Bc", code], cwd=Path(stockham.__file__).parents[1], check=True
    )


@pytest.mark.parametrize("name", ["bfloat16", "float16"])
def test_half_types_take_any_length(randn, name):
    dtype = getattr(torch, name)
    x, h = randn(3, 1009, dtype=dtype, requires_grad=True), randn(3, 20, dtype=dtype)
    bins = stockham.rfft(x)
    torch.testing.assert_close(bins, torch.fft.rfft(x.float()), rtol=1e-5, atol=1e-4)
    torch.testing.assert_close(stockham.irfft(bins.detach(), 1009, out=torch.empty_like(x)), x)
    found, expected = stockham.convolve(x, h, "causal"), causal(x.float(), h.float()).to(dtype)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), x) for each in (found, expected)))


def test_a_call_that_only_looks_like_the_one_before_gets_its_own_answer(randn):
    from torch.fx.experimental.proxy_tensor import make_fx

    class Fft(torch.nn.Module):
        def forward(self, x):
            return stockham.fft(x)

    x, reals = randn(3, 16, dtype=torch.complex64), randn(49)
    views = [x.conj(), x.conj().imag, x.imag, x[:1].expand(3, 16), x.T.contiguous().T, x.cdouble()]
    for view in views:
        stockham.fft(x)
        torch.testing.assert_close(stockham.fft(view), torch.fft.fft(view))
    for view in (reals[:48], reals[:48], reals[1:]):
        torch.testing.assert_close(stockham.rfft(view), torch.fft.rfft(view))
    stockham.fft(x)
    assert stockham.fft(x.clone().requires_grad_()).requires_grad
    torch.testing.assert_close(torch.vmap(stockham.fft)(x[None]), torch.fft.fft(x[None]))
    for traced in (
        make_fx(lambda a: stockham.fft(a))(x),
        torch.export.export(Fft(), (x,)).module(),
    ):
        torch.testing.assert_close(traced(2 * x), torch.fft.fft(2 * x))
    with pytest.raises(stockham.Unsupported, match="forward-mode"):
        torch.func.jvp(stockham.fft, (x,), (x,))


def test_autograd_notices_an_output_that_was_overwritten(randn):
    x, saved = randn(3, 16, dtype=torch.complex64), randn(3, 16, dtype=torch.complex64)
    loss = (x.clone().requires_grad_() * saved).abs().sum()
    stockham.fft(x, out=saved)
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()


def test_a_tensor_on_the_host_is_unsupported():
    with pytest.raises(stockham.Unsupported, match="not on cpu"):
        stockham.fft(torch.ones(8))


@pytest.mark.gpu
def test_a_graph_captures_a_first_call_and_outlasts_the_cache(cuda):
    stockham.clear_cache()
    x, graph = torch.zeros(30, 200, 250, device=cuda), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = stockham.irfftn(stockham.rfftn(x, (40, 250), (0, 2)), axes=(0, 2))[:30]
    stockham.clear_cache()
    for _ in range(2):
        x.normal_()
        graph.replay()
        torch.testing.assert_close(found, x)


@pytest.mark.gpu
def test_it_runs_on_the_current_stream(cuda):
    x = torch.zeros(64, 4096, device=cuda)
    stockham.rfft(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        x.fill_(1)
        found = stockham.rfft(x)[:, 0].cpu().numpy()
    assert np.all(found == 4096)
