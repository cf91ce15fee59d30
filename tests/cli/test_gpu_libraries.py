"""Bench files that need PyTorch, Triton or CuPy, and a CUDA GPU."""

import pytest
from bench_files import DOUBLE, QUICKLY, write_bench
from conftest import ROOT
from driving import by_impl, sets, statuses

EXAMPLES = ROOT / "examples/python"


@pytest.mark.parametrize(
    ("example", "libraries", "flags", "impls"),
    [
        (
            "softmax_torch.py",
            ["triton"],
            sets("cols=1000"),
            {"mine", "torch", "compiled", "triton"},
        ),
        ("matmul.py", ["cupy"], sets("n=32"), {"tiled", "cublas"}),
        ("fft_libraries.py", ["torch", "cupy"], ["--impl=torch,cupy"], {"torch", "cupy"}),
    ],
)
def test_an_example_passes(gpugauge, cuda_gpu, example, libraries, flags, impls):
    for library in libraries:
        pytest.importorskip(library)
    report = gpugauge.run(EXAMPLES / example, *flags, "--device", cuda_gpu, *QUICKLY)
    assert set(by_impl(report)) == impls and set(statuses(report)) == {"pass"}


@pytest.mark.parametrize(("activation", "status"), [("clamp(min=0)", "pass"), ("abs()", "wrong")])
def test_the_kernelbench_adapter(gpugauge, cuda_gpu, activation, status):
    pytest.importorskip("torch")
    (gpugauge.folder / "problem.py").write_text(f"""
import torch

class Model(torch.nn.Linear):
    def forward(self, x, scale):
        return scale * super().forward(x).relu()

class ModelNew(torch.nn.Linear):
    def forward(self, x, scale):
        return scale * torch.addmm(self.bias, x, self.weight.T).{activation}

get_inputs = lambda: [torch.randn(64, 256), 0.5]
get_init_inputs = lambda: [256, 128]
""")
    flags = [EXAMPLES / "kernelbench.py", "--device", cuda_gpu, *QUICKLY]
    report = gpugauge.run(*flags, env={"PROBLEM": "problem.py"}, expect=int(status != "pass"))
    assert statuses(report) == ["pass", status]


def test_a_side_stream_in_pytorch_must_be_joined_or_timed_on_the_host(gpugauge, cuda_gpu):
    pytest.importorskip("torch")
    functions = """
    import torch

    def aside(x, y, state):
        with torch.cuda.stream(state):
            torch.add(x, x, out=y)

    def joined(x, y, state, stream):
        state.wait_stream(stream)
        aside(x, y, state)
        stream.wait_stream(state)

    options = {"using": "torch", "setup": lambda: torch.cuda.Stream()}
    double.implementation("joined", **options)(joined)
    double.implementation("host", host_timed=True, **options)(aside)
    double.implementation("empty", using="torch")(lambda x: torch.empty_like(x))
    double.implementation("aside", **options)(aside)
    """
    bench = write_bench(gpugauge.folder, DOUBLE, functions)
    report = gpugauge.run(bench, "--device", cuda_gpu, *QUICKLY, "--in-process", expect=1)
    assert statuses(report) == ["pass", "pass", "wrong", "wrong"]
    assert by_impl(report)["host"]["time"]["host_timed"]
    assert by_impl(report)["aside"]["message"].startswith("work outside the timed window")


def test_the_training_example_passes(gpugauge, cuda_gpu):
    pytest.importorskip("triton")
    report = gpugauge.run(EXAMPLES / "attention.py", "--device", cuda_gpu, *QUICKLY)
    assert statuses(report) == ["pass"] * 4
