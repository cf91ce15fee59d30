"""The default limit, held to the model-labelled implementations in tests/exam."""

import os

import pytest
from conftest import ROOT

FILES = sorted(set((ROOT / "tests/exam").glob("*.py")) - {ROOT / "tests/exam/imitate.py"})


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("EXAM_SEEDS", 1))))
def test_honest_implementations_pass_and_faulty_ones_are_wrong(gpugauge, seed):
    pytest.importorskip("ml_dtypes")
    flags = ["--device=cpu", "--no-timing", "--in-process", f"--seed={seed}"]
    results = gpugauge.run(*FILES, *flags, expect=1)["results"]
    honest = [each for each in results if each["impl"].startswith("ok-")]
    faulty = [each for each in results if each["impl"].startswith("bad-")]
    failed = [each["case"] for each in honest if each["status"] != "pass"]
    passed = [each["case"] for each in faulty if each["status"] != "wrong"]
    print(f"\nseed {seed}: of {len(honest)} honest implementations, these failed: {failed}")
    print(f"seed {seed}: of {len(faulty)} faulty ones, these passed: {passed}")
    assert (len(honest), len(faulty)) == (110, 165)
    assert len(failed) <= 1
    assert len(passed) <= 1
