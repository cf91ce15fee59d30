"""gg.run, gg.measure and gg.load."""

import os
import sys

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
