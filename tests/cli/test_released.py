"""Files of each released format version keep their meaning. Only ever add to tests/released/."""

import json

import pytest
from conftest import ROOT
from driving import cases

RELEASED = ROOT / "tests/released"
CASE_NAMES = [
    pytest.param(suite, problems, id=f"{path.stem}-{suite}")
    for path in sorted(RELEASED.glob("case-names-*.json"))
    for suite, problems in json.loads(path.read_text()).items()
]


def kept(stored, rewritten):
    """What `rewritten` has under the keys of `stored`. A later version may have more."""
    if isinstance(stored, dict):
        return {key: kept(value, rewritten[key]) for key, value in stored.items()}
    if isinstance(stored, list):
        return [kept(*pair) for pair in zip(stored, rewritten, strict=True)]
    return rewritten


def test_a_report_of_version_1_is_read_whole(gpugauge):
    path = RELEASED / "report-1.json"
    gpugauge("merge", path, "--out", "again.json")
    stored = json.loads(path.read_text())
    assert kept(stored, json.loads((gpugauge.folder / "again.json").read_text())) == stored
    assert "failed with 4 findings: 2 of 8 cases" in gpugauge("check", path, expect=1).stdout


def test_a_suite_of_version_1_selects_the_same_cases(gpugauge):
    listed = cases(gpugauge, "--suite", RELEASED / "suite-1.json", "--device", "cpu")
    assert {each["case"]: each["timed"] for each in listed}.items() >= {
        "fft/n=8,batch=1024,kind=c2c,type=f32/cpu/fftw": True,
        "fft/n=16,batch=512,kind=c2c,type=f32/cpu/fftw": True,
        "fft/n=1009,batch=8,kind=c2c,type=f32/cpu/fftw": True,
        "fft/n=4x6,batch=341,kind=c2c,type=f32/cpu/fftw": True,
        "julia/size=33,iterations=100,re=-0.75/cpu/openmp": False,
        "copy/op=copy,n=1000,type=u32/cpu/std": False,
        "copy/op=gather_if,n=1000,type=u32,predicate=even/cpu/std": False,
        "hash-compare/n=300000/cpu/openssl": False,
        "hash-sort/n=300000/cpu/std": False,
        "hash-tree/n=300000/cpu/std": False,
        "settle/n=1000000/cpu/openmp": False,
    }.items()


@pytest.mark.parametrize(("suite", "problems"), CASE_NAMES)
def test_a_released_suite_keeps_its_case_names_and_gains_no_workload(
    gpugauge, device, suite, problems
):
    backend = device.split(":")[0]
    released = {
        f"{problem}/{impl}"
        for problem, impls in problems.items()
        for impl in impls.split()
        if impl.startswith(backend + "/")
    }
    if not released:
        pytest.skip(f"{suite} has no case on {backend}")
    unavailable = json.loads(gpugauge("devices", "--json").stdout)["unavailable"]
    absent = tuple("/" + each["what"] for each in unavailable)
    listed = cases(gpugauge, "--suite", suite, "--device", device)
    assert {name for name in released if not name.endswith(absent)} <= {
        each["case"] for each in listed
    }
    assert {each["workload"] for each in listed} == {name.split("/")[0] for name in released}


def test_the_accuracy_baseline_only_gains_cases():
    baseline = json.loads((ROOT / "results/accuracy-baseline.json").read_text())
    passed = [each for each in baseline["results"] if each["status"] == "pass"]
    errors = {each["case"]: each["accuracy"]["error"] for each in passed}
    for name, error in json.loads((RELEASED / "accuracy-errors-1.json").read_text()).items():
        assert errors[name] <= error


def test_a_released_bench_file_meets_its_baseline_with_its_waivers(gpugauge):
    gpugauge.run(RELEASED / "bench.py", "--no-timing", expect=1)
    gate = ["check", "report.json", "--baseline", RELEASED / "bench-baseline-1.json"]
    gpugauge(*gate, expect=1)
    said = gpugauge(*gate, "--waivers", RELEASED / "waivers-1.json").stdout
    assert "1 held to the baseline; 1 finding waived" in said
