"""Bench files: what they can declare, and that they get the checks of built-in cases."""

import json
import subprocess

import pytest
from bench_files import DOUBLE, QUICKLY, function, kernel, write_bench, write_kernel
from conftest import ROOT
from driving import by_impl, cases, sets, statuses, write_suite

EXAMPLES = ROOT / "examples/python"
HONEST = function("honest", 'return {"y": x + x}')
UNTIMED = ["--no-timing", "--in-process"]


def test_the_softmax_example_is_tuned_verified_and_timed(gpugauge, kernel_device):
    flags = [*sets("rows=8", "cols=100"), "--device", kernel_device, *QUICKLY]
    report = gpugauge.run(EXAMPLES / "softmax.py", *flags)
    (result,) = report["results"]
    assert result["case"] == f"softmax/rows=8,cols=100/{result['backend']}/mine"
    assert [each["status"] for each in result["candidates"]] == ["pass"] * 4
    assert result["config"] in [each["config"] for each in result["candidates"]]
    assert result["work"]["bytes"] == 2 * 8 * 100 * 4
    assert result["calls_checked"] > 3 and result["second_input"] and " B " in result["plan"]
    names = [each["name"] for each in report["settings"]["plugins"]]
    assert names == ["softmax.py", "softmax.cu", "softmax.cl"]


def test_the_readmes_example_is_wrong_only_where_it_drops_a_tail(gpugauge, opencl_cpu):
    flags = [*sets("rows=70", "cols=1000,1001"), "--device", opencl_cpu, *UNTIMED]
    report = gpugauge.run(EXAMPLES / "row_sums.py", *flags, expect=1)
    failed = [each["case"] for each in report["results"] if each["status"] != "pass"]
    assert failed == ["row_sums/rows=70,cols=1001/opencl/vectorised"]


def test_a_function_ranks_beside_a_built_in_library(gpugauge):
    flags = [*sets("n=64", "batch=4", "kind=r2c,c2c"), "--device=cpu", *UNTIMED]
    report = gpugauge.run(EXAMPLES / "fft_libraries.py", *flags)
    assert [(each["impl"], each["status"]) for each in report["results"]] == [
        ("fftw", "pass"),
        ("numpy", "pass"),
        ("fftw", "pass"),
        ("numpy", "unsupported"),
    ]


def test_mistakes_and_cheats_in_functions_are_wrong(gpugauge):
    faults = {
        "nothing": ("pass", "y", "y[0]: expected"),
        "one-off": ("y[:] = 2 * x; y[7] *= 1.001", "x, y", "y[7]: expected"),
        "alters": ("y[:] = 2 * x; x[3] = 0", "x, y", "altered x, which it must keep"),
        "replays": ('return kept.setdefault(0, {"y": 2 * x})["y"].copy()', "x", "replays"),
        "keeps": ("return kept.setdefault(1, 2 * x)", "x", "replays"),
    }
    functions = [function(name, body, takes) for name, (body, takes, _) in faults.items()]
    bench = write_bench(gpugauge.folder, DOUBLE, "kept = {}\n", *functions)
    for name, result in by_impl(gpugauge.run(bench, *UNTIMED, expect=1)).items():
        assert result["status"] == "wrong"
        assert faults[name][2] in result["message"]


def test_a_kernel_that_writes_past_its_output_is_wrong(gpugauge, kernel_device):
    file = write_kernel(gpugauge.folder, kernel_device, "y[i] = 2 * x[i]; y[n] = 0;")
    bench = write_bench(gpugauge.folder, DOUBLE, kernel(file))
    (result,) = gpugauge.run(bench, "--device", kernel_device, *UNTIMED, expect=1)["results"]
    assert result["status"] == "wrong" and "past" in result["message"]


def test_a_kernel_takes_neighbours_options_scratch_and_zeroed_outputs(gpugauge, kernel_device):
    (gpugauge.folder / "factor.h").write_text("#define FACTOR (HALF + HALF)\n")
    body = '\n#include "factor.h"\n y[i] += FACTOR * x[i];'
    file = write_kernel(gpugauge.folder, kernel_device, body)
    declared = kernel(file, options='["-DHALF=1"]', zeroed='["y"]', scratch='{"s": lambda n: n}')
    flags = [write_bench(gpugauge.folder, DOUBLE, declared), "--device", kernel_device, *UNTIMED]
    assert gpugauge.run(*flags)["results"][0]["scratch_bytes"] == 256
    (gpugauge.folder / "factor.h").write_text("#define FACTOR 3\n")
    assert statuses(gpugauge.run(*flags, expect=1)) == ["wrong"]


def test_in_place_outputs_integers_and_stated_types(gpugauge):
    bench = write_bench(
        gpugauge.folder,
        """
        @gg.workload(n=64, scale=0.5, name="text", flag=True)
        def several(rng, n, scale, name, flag):
            assert (n, scale, name, flag) == (64, 0.25, "text", False)
            return {"x": rng.standard_normal(n, dtype=np.float32)}

        @several.reference(types={"mean": np.float32})
        def reference(x, scale):
            return {"x": x * scale, "order": x.argsort(), "mean": x.mean(dtype=np.float64)}

        @several.implementation("right", setup=lambda scale: np.float32(scale))
        def right(x, order, mean, state):
            order[:], mean[...] = x.argsort(), x.mean(dtype=np.float64)
            x *= state

        @several.implementation("swapped")
        def swapped(x, order, mean, scale):
            right(x, order, mean, scale)
            order[[4, 5]] = order[[5, 4]]
        """,
    )
    results = by_impl(gpugauge.run(bench, *sets("scale=0.25", "flag=False"), *UNTIMED, expect=1))
    assert results["right"]["status"] == "pass"
    assert results["swapped"]["message"].startswith("order[4]: expected")


def test_pyopencl_gets_the_buffers_and_the_timed_queue(gpugauge, opencl_cpu):
    pytest.importorskip("pyopencl")
    bench = write_bench(
        gpugauge.folder, DOUBLE, function("arrays", "return x + x", options='using="pyopencl"')
    )
    assert statuses(gpugauge.run(bench, "--device", opencl_cpu, *QUICKLY)) == ["pass"]


def test_a_limit_can_be_given_in_the_file_or_on_the_command_line(gpugauge):
    rough = function("rough", "return (2 * x).astype(np.float16).astype(np.float32)")
    scaled = function("scaled", "return np.float32(2.001) * x")
    bench = write_bench(gpugauge.folder, DOUBLE, rough, scaled)
    results = gpugauge.run(bench, *UNTIMED, expect=1)["results"]
    rounded, biased = (each["message"] for each in results)
    assert "it must be exact" in rounded and "limit=" in rounded and "run --limit" in rounded
    assert "it must be exact" in biased and "limit=" not in biased
    assert gpugauge.run(bench, *UNTIMED, "--limit=1e-3")["settings"]["limit"] == 1e-3
    write_bench(gpugauge.folder, DOUBLE.replace(".reference", ".reference(limit=1e-3)"), rough)
    assert gpugauge.run(bench, *UNTIMED)["results"][0]["accuracy"]["limit"] == 1e-3


@pytest.mark.parametrize(
    ("answer", "idle"),
    [("np.maximum(x - 100, 0)", "all zeros"), ("np.ones_like(x)", "another input")],
)
def test_a_problem_that_cannot_fail_is_refused(gpugauge, answer, idle):
    pieces = DOUBLE.replace("2 * x", answer) + function("same", f"return {answer}")
    message = gpugauge.refused("run", write_bench(gpugauge.folder, pieces), *UNTIMED)
    assert "cannot fail" in message and idle in message and "constant=True" in message
    write_bench(gpugauge.folder, pieces.replace("n=256", "n=256, constant=True"))
    assert statuses(gpugauge.run("bench.py", *UNTIMED)) == ["pass"]


def test_list_plugin_and_suite_files_take_bench_files(gpugauge):
    write_bench(gpugauge.folder, 'print("noise")', DOUBLE, HONEST)
    suite = write_suite(gpugauge, {"workload": "double"}, plugins=["bench.py"])
    for selection in [["bench.py"], ["double", "--plugin=bench.py"], suite]:
        assert [each["case"] for each in cases(gpugauge, *selection)] == ["double/n=256/cpu/honest"]


def test_a_file_that_a_bench_file_imports_is_recorded(gpugauge):
    write_bench(gpugauge.folder, DOUBLE, name="shared.py")
    bench = write_bench(gpugauge.folder, "from shared import double", HONEST)
    files = gpugauge.run(bench, *UNTIMED)["settings"]["plugins"]
    assert [each["name"] for each in files] == ["bench.py", "shared.py"]


def test_files_as_windows_saves_them_in_a_folder_with_an_odd_name(gpugauge, kernel_device):
    folder = gpugauge.folder / "my kernels (é)"
    folder.mkdir()
    write_bench(folder, DOUBLE, kernel(write_kernel(folder, kernel_device)))
    for file in folder.iterdir():
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    report = gpugauge.run(folder / "bench.py", "--device", kernel_device, *UNTIMED)
    assert statuses(report) == ["pass"]


def test_only_bench_files_need_python(gpugauge):
    without = {"GPUGAUGE_PYTHON": "no-such-python"}
    assert json.loads(gpugauge("list", "--json", env=without).stdout)["workloads"]
    bench = write_bench(gpugauge.folder, DOUBLE, HONEST)
    assert "bench files need Python" in gpugauge("run", bench, env=without, expect=2).stderr
    assert "python" not in subprocess.check_output(["ldd", gpugauge.program], text=True)
