"""The built-in suites, and those in examples/."""

import json
from pathlib import Path

import pytest

EXACT = ["julia", "hash-compare", "hash-sort", "hash-tree", "copy", "settle"]


def test_the_exact_workloads_pass_the_accuracy_suite(gpugauge, device):
    report = gpugauge.run("--suite", "accuracy", *EXACT, "--device", device)
    assert [each["case"] for each in report["results"] if each["status"] != "pass"] == []
    assert {each["workload"] for each in report["results"]} == set(EXACT)
    assert len({each["params"].get("op") for each in report["results"]} - {None}) == 9
