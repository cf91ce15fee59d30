"""Runs files in KernelBench's layout, which define Model, ModelNew, get_inputs and get_init_inputs:

PROBLEM=problem.py,solution.py gpugauge run kernelbench.py
"""

import copy
import os
import runpy

import torch

import gpugauge as gg

problem = {}
for file in os.environ["PROBLEM"].split(","):
    problem |= runpy.run_path(file)


def build(name):
    """The same seed gives Model and ModelNew the same weights."""
    torch.manual_seed(0)
    return problem[name](*problem["get_init_inputs"]()).eval()


model = build("Model")
usual_inputs = problem["get_inputs"]()


def arguments(arrays):
    """Tensors come from gpugauge, and any other argument stays as it is."""
    return [arrays.get(f"x{i}", usual) for i, usual in enumerate(usual_inputs)]


@gg.workload
def kernelbench():
    inputs = enumerate(problem["get_inputs"]())
    return {f"x{i}": each for i, each in inputs if torch.is_tensor(each)}


@kernelbench.reference(using="torch")
def reference(**arrays):
    is_wide = any(each.dtype == torch.float64 for each in arrays.values())
    own = copy.deepcopy(model).to(next(iter(arrays.values())).device)
    return {"y": (own.double() if is_wide else own)(*arguments(arrays))}


for name in ["Model", "ModelNew"]:

    @kernelbench.implementation(name, using="torch", setup=lambda name=name: build(name).cuda())
    def forward(state, **arrays):
        return {"y": state(*arguments(arrays))}
