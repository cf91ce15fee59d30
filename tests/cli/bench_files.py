"""Small bench files for the tests, in pieces."""

import textwrap

HEAD = "import numpy as np\nimport gpugauge as gg\n"
DOUBLE = """
@gg.workload(n=256)
def double(rng, n):
    return {"x": rng.standard_normal(n, dtype=np.float32)}

@double.reference
def reference(x):
    return {"y": 2 * x}
"""
KERNELS = {
    "opencl": (
        "double.cl",
        "kernel void twice(global const float* x, global float* y, int n) {\n"
        "  const int i = get_global_id(0);\n"
        "  BODY\n"
        "}\n",
    ),
    "cuda": (
        "double.cu",
        "__global__ void twice(const float* x, float* y, int n) {\n"
        "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "  BODY\n"
        "}\n",
    ),
}
QUICKLY = ["--rounds=1", "--cache=warm"]


def write_bench(folder, *pieces, name="bench.py"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(HEAD + "".join(map(textwrap.dedent, pieces)), encoding="utf-8")
    return name


def place_of(folder, text, name="bench.py"):
    """FILE:LINE of the one line that has the text."""
    lines = (folder / name).read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if text in line]
    return f"{name}:{number}"


def function(name, body, takes="x", options=""):
    """A NumPy implementation of `double`."""
    return f'\n@double.implementation("{name}", {options})\ndef _({takes}):\n    {body}\n'


def write_kernel(folder, device, body="y[i] = 2 * x[i];"):
    file, source = KERNELS[device.split(":")[0]]
    (folder / file).write_text(source.replace("BODY", body))
    return file


def kernel(file, name="mine", **keywords):
    """The line that adds a kernel to `double`. Each keyword's value is its source text."""
    usual = {
        "entry": '"twice"',
        "args": '["x", "y", "n"]',
        "grid": "lambda n: n // 32",
        "block": 32,
    }
    listed = ", ".join(f"{key}={value}" for key, value in {**usual, **keywords}.items())
    return f'double.kernel("{name}", "{file}", {listed})\n'
