"""The package `stockham` as pip installs it, and all of its property tests on a CPU."""

import os
import shutil
import sys

import pytest
from conftest import ROOT
from toolchains import call


def test_pip_installs_its_folder_alone(tmp_path, opencl_cpu):
    source = shutil.copytree(ROOT / "stockham", tmp_path / "source")
    call(sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv")
    call(tmp_path / "venv/bin/pip", "install", "--quiet", source)
    shutil.rmtree(source)
    code = """if True:
        import numpy, pyopencl.array, stockham
        queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        print(stockham.rfft(pyopencl.array.to_device(queue, numpy.ones(4))).get().real)"""
    assert call(tmp_path / "venv/bin/python", "-c", code, cwd=tmp_path) == "[4. 0. 0.]\n"
    (package,) = tmp_path.glob("venv/lib/python*/site-packages/stockham")
    assert (package / "py.typed").exists()
    assert b"built without" not in (package / "libstockham.so").read_bytes()


@pytest.mark.parametrize("name", ["layouts", "python"])
def test_every_seed(name):
    tests = [ROOT / f"tests/cli/test_stockham_{name}.py", "-m", "not gpu", "-k", "seeded"]
    call(sys.executable, "-Bm", "pytest", *tests, env={**os.environ, "STOCKHAM_TEST_ALL": "1"})
