"""The built-in suites, and those in examples/."""

import json

import pytest
from driving import cases

EXACT = ["julia", "hash-compare", "hash-sort", "hash-tree", "copy", "settle"]


def test_the_exact_workloads_pass_the_accuracy_suite(gpugauge, device):
    report = gpugauge.run("--suite", "accuracy", *EXACT, "--device", device)
    assert [each["case"] for each in report["results"] if each["status"] != "pass"] == []
    assert {each["workload"] for each in report["results"]} == set(EXACT)
    assert len({each["params"].get("op") for each in report["results"]} - {None}) == 9


def test_quick_has_every_implementation_of_its_workloads(gpugauge):
    def pairings(*selection):
        return {(c["workload"], c["backend"], c["impl"]) for c in cases(gpugauge, *selection)}

    assert pairings("--suite", "quick") == pairings("fft", *EXACT)


def test_fftw_passes_the_pipelines_suite(gpugauge):
    results = gpugauge.run("--suite", "pipeline-accuracy", "--device", "cpu")["results"]
    assert {each["status"] for each in results} == {"pass"}
    assert {each["workload"] for each in results} == {"convolve", "spectrogram"}


@pytest.mark.parametrize("name", ["fft-applications", "fft-layouts"])
def test_each_entry_of_the_fft_suites_has_cases_and_says_why(gpugauge, opencl_cpu, name):
    entries = json.loads((gpugauge.root / f"harness/suites/{name}.json").read_text())["entries"]
    assert all(entry["comment"] for entry in entries)
    listed = cases(gpugauge, "--suite", name, "--device", opencl_cpu)
    assert {(each["workload"], str(each["params"]["n"])) for each in listed} == {
        (entry["workload"], str(n))
        for entry in entries
        for n in (entry["set"]["n"] if name == "fft-layouts" else [entry["set"]["n"]])
    }


def test_full_has_classic_and_the_sweep(gpugauge):
    def entries(name):
        return json.loads((gpugauge.root / f"harness/suites/{name}.json").read_text())["entries"]

    assert [e for e in entries("classic") + entries("fft-sweep") if e not in entries("full")] == []


@pytest.mark.parametrize(("name", "problems"), [("tuned-and-peers", 8), ("repeated-records", 8)])
def test_the_example_suites_expand(gpugauge, opencl_cpu, name, problems):
    suite = gpugauge.root / f"examples/suites/{name}.json"
    assert (
        len(cases(gpugauge, "--suite", suite, "--device", opencl_cpu, "--impl", "tuned"))
        == problems
    )
