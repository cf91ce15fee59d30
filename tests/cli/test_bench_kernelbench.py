"""gg.kernelbench, through its example."""

import pytest
from conftest import ROOT

PROBLEM = """import torch
from torch import nn
width = 64
get_inputs = lambda: [torch.randn(32, width), 0.5]
get_init_inputs = lambda: [width]

class Model(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer, self.norm = nn.Linear(width, width), nn.BatchNorm1d(width)

    def forward(self, x, scale):
        ones = torch.ones(width, 8, device=x.device).tril()
        return scale * torch.relu(self.norm(self.layer(x))) @ ones
"""
SOLUTIONS = {
    "patches": ("torch.relu = torch.abs\nclass ModelNew(Model): pass", "wrong"),
    "right": ("class ModelNew(Model): pass", "pass"),
    "broken": ("class ModelNew(", "error"),
    "overrides": (
        "class Model(Model):\n  def forward(self, x, scale): return x[:, :8] + 0\nModelNew = Model",
        "wrong",
    ),
    "evaluates": ("ModelNew = lambda width: Model(width).eval()", "wrong"),
}


def grade(gpugauge, problem, solutions, expect):
    pytest.importorskip("torch")
    files = {"7_Layer": problem, **solutions}
    for name, text in files.items():
        (gpugauge.folder / f"{name}.py").write_text(text)
    env = {"PROBLEM": ",".join(f"{name}.py" for name in files)}
    example = ROOT / "examples/python/kernelbench.py"
    return gpugauge.run(example, "--no-timing", env=env, expect=expect)["results"]


def test_each_solution_gets_a_row_and_harms_no_other(gpugauge):
    results = grade(gpugauge, PROBLEM, {name: text for name, (text, _) in SOLUTIONS.items()}, 1)
    assert {each["workload"] for each in results} == {"7_Layer"}
    expected = {"Model": "pass", **{name: status for name, (_, status) in SOLUTIONS.items()}}
    assert {each["impl"]: each["status"] for each in results} == expected


@pytest.mark.parametrize(("layer", "cause"), [("ReLU", "cannot fail"), ("Dropout", "each time")])
def test_a_problem_that_cannot_be_graded_is_refused(gpugauge, layer, cause):
    problem = f"import torch\nModel = torch.nn.{layer}\nget_init_inputs = list\n"
    problem += "get_inputs = lambda: [torch.rand(64, 64)]"
    assert cause in grade(gpugauge, problem, {}, 2)[0]["message"]
