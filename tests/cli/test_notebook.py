"""gg.run, gg.measure and gg.load."""

import linecache
import os
import signal
import sys
import threading

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "lib/gpugauge/python"))
import gpugauge as gg  # noqa: E402

X = np.random.default_rng(1).standard_normal((8, 64), dtype=np.float32)


def test_run_survives_a_crash_and_its_report_saves_and_loads(tmp_path):
    pytest.importorskip("cloudpickle")

    @gg.workload(n=8)
    def square(rng, n):
        return {"x": rng.standard_normal(n, dtype=np.float32)}

    square.reference(lambda x: {"y": x * x})
    square.implementation("mine")(lambda x, n: os.abort() if n == 32 else x**2)
    report = gg.run(square, set={"n": [16, 32]}, device="cpu", impl="mine", no_timing=True)
    assert [each["status"] for each in report.results] == ["pass", "crash"]
    assert "square/n=16" in str(report)
    report.save(tmp_path / "r.json")
    assert gg.load(tmp_path / "r.json").results == report.results


def test_what_the_command_refuses_is_raised(tmp_path):
    with pytest.raises(gg.Error, match="did you mean 'julia'"):
        gg.run("julai")
    (tmp_path / "r.json").write_text("{")
    with pytest.raises(gg.Error, match="r.json"):
        gg.load(tmp_path / "r.json")


def test_measure_times_a_function_and_leaves_the_arrays_alone():
    before = X.copy()
    result = gg.measure(lambda x, k: x * k, X, 2, reference=lambda x, k: k * x, cache="warm")
    assert result["time"]["median_s"] > 0 and result["calls_checked"] > 3
    with pytest.raises(gg.Wrong, match="which it must keep"):
        gg.measure(lambda x: np.negative(x, out=x).copy(), X, reference=np.negative)
    assert (before == X).all()


def test_measure_raises_for_a_wrong_output_and_for_an_exception():
    def rough(x):
        return np.exp(x.astype(np.float16)).astype(np.float32)

    with pytest.raises(gg.Wrong, match=r"output\[\d+, \d+\]: expected"):
        gg.measure(rough, X, reference=np.exp)
    assert gg.measure(rough, X, reference=np.exp, limit=1e-2, cache="warm")["status"] == "pass"
    with pytest.raises(gg.Error, match=r"test_notebook.py:\d+: ZeroDivisionError"):
        gg.measure(lambda x: 1 / 0, X, reference=np.exp)


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_measure_takes_arrays_on_a_gpu(cuda_gpu, library):
    module = pytest.importorskip(library)
    x = module.tensor(X, device=cuda_gpu) if library == "torch" else module.asarray(X)
    assert gg.measure(lambda x: x + x, x, reference=lambda x: 2 * x)["time"]["median_s"] < 1e-3
    with pytest.raises(gg.Wrong):
        gg.measure(module.empty_like, x, reference=lambda x: 2 * x)


@pytest.fixture(params=["numpy", "torch"])
def library(request):
    """A module, and what makes one of its arrays."""
    module = pytest.importorskip(request.param)
    return module, np.array if module is np else module.tensor


def test_measure_never_writes_to_memory_that_the_caller_holds(library):
    _, array = library
    weights, borrowed = array(X), X.copy()
    for held in [lambda: weights, lambda: weights[:4], lambda: library[0].asarray(borrowed)]:
        gg.measure(lambda x, f=held: f(), array(X), reference=lambda x, f=held: f() + 0)
    assert (np.asarray(weights) == X).all() and (borrowed == X).all()


def test_measure_catches_an_empty_array_that_holds_the_last_answer(library):
    module, array = library
    answers = [lambda x: 2 * x]

    def right_only_once(x):
        return answers.pop()(x) if answers else module.empty_like(x)

    with pytest.raises(gg.Wrong, match="on the second call"):
        gg.measure(right_only_once, array(X[0]), reference=lambda x: 2 * x)


def test_measure_leaves_the_generators_and_the_precision_alone():
    np.random.seed(5)
    gg.measure(np.exp, X, reference=np.exp, limit=np.float32(1e-3), cache="warm")
    assert np.random.random() == np.random.RandomState(5).random()
    torch = pytest.importorskip("torch")
    state = torch.get_rng_state()
    torch.set_float32_matmul_precision("medium")
    try:
        gg.measure(torch.exp, torch.tensor(X), reference=torch.exp, cache="warm")
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("delay_s", [0.002, 0.01, 0.02, 0.05, 0.1])
def test_ctrl_c_in_measure_is_no_verdict(delay_s, capfd):
    # A background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(delay_s, os.kill, [os.getpid(), signal.SIGINT]).start()
        while True:
            gg.measure(np.exp, X, reference=np.exp, cache="warm")
    assert capfd.readouterr().err == ""
    assert gg.measure(np.exp, X, reference=np.exp, cache="warm")["status"] == "pass"


def test_measure_takes_outputs_and_arguments_that_are_changed_in_place():
    def into(x, out, scale):
        np.multiply(x, scale, out=out)

    twice = {"reference": lambda x, out, scale: scale * x, "cache": "warm"}
    gg.measure(into, X, np.empty_like(X), 2, writes=[1], **twice)
    gg.measure(into, X, np.empty_like(X), 2, writes=[1], reference=into, cache="warm")
    with pytest.raises(gg.Wrong):
        gg.measure(lambda x, out, scale: None, X, 2 * X, 2, writes=[1], **twice)
    with pytest.raises(gg.Error, match="writes="):
        gg.measure(into, X, np.empty_like(X), 2, **twice)

    def add_and_sum(total, x):
        total += x
        return total, x.max(keepdims=True)

    both = {"reference": lambda total, x: (total + x, x.max(keepdims=True)), "cache": "warm"}
    gg.measure(add_and_sum, X.copy(), X, writes=[0], **both)


def test_measure_takes_modules_and_other_things_of_pytorch():
    torch = pytest.importorskip("torch")
    layer, x = torch.nn.Linear(64, 64), torch.randn(8, 64)
    assert 0 < gg.measure(layer, x, reference=layer, cache="warm")["accuracy"]["error"] < 1e-6

    def apply(layer, x, kind, scale):
        return (scale * layer(x)).to(kind)

    gg.measure(apply, layer, x, torch.float16, torch.tensor(2.0), reference=apply, cache="warm")


CELL = """
import torch, triton, triton.language as tl, gpugauge as gg

@triton.jit
def twice(x):
    return x + x

@triton.autotune([triton.Config({"BLOCK": 64})], key=[])
@triton.jit
def kernel(x, y, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, twice(tl.load(x + at)))

@gg.workload
def double():
    return {"x": torch.randn(256)}

double.reference(lambda x: {"y": 2 * x}, using="torch")
double.implementation("triton", using="torch")(lambda x, y: kernel[(4,)](x, y))
"""


def test_run_takes_a_triton_kernel_from_a_cell(cuda_gpu):
    pytest.importorskip("triton")
    linecache.cache["<cell 1>"] = (len(CELL), None, CELL.splitlines(keepends=True), "<cell 1>")
    exec(compile(CELL, "<cell 1>", "exec"), cell := {"__name__": "__main__"})
    (result,) = gg.run(cell["double"], device=cuda_gpu, no_timing=True).results
    assert result["status"] == "pass", result["message"]


def test_fuzz_gives_a_report():
    @gg.workload(n=64)
    def peak(rng, n):
        return {"x": rng.standard_normal((4, n), dtype=np.float32)}

    peak.reference(lambda x: {"y": x.max(axis=1)})
    peak.implementation("from-zero")(lambda x: x.max(axis=1, initial=0))
    assert [it["status"] for it in gg.fuzz(peak, seconds=120).results][-1] == "wrong"
