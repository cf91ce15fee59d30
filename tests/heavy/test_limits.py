"""The default limit of bench files, held to the kernels in tests/zoo."""

import pytest
from conftest import ROOT
from driving import sets

HONEST = ["plain", "backwards", "fast"]
TYPES = ["float32", "float16", "bfloat16"]


def outcomes(gpugauge, device, type, variants, *flags, expect):
    if type == "bfloat16":
        pytest.importorskip("ml_dtypes")
    flags = [*flags, *sets(f"type={type}", "variant=" + ",".join(variants)), "--device", device]
    zoo = ROOT / "tests/zoo/zoo.py"
    return gpugauge.run(zoo, *flags, "--no-timing", "--in-process", expect=expect)["results"]


@pytest.mark.parametrize("type", TYPES)
def test_honest_orders_and_fast_intrinsics_pass(gpugauge, kernel_device, type):
    results = outcomes(gpugauge, kernel_device, type, HONEST, *sets("cols=156,4096"), expect=0)
    assert [each["status"] for each in results] == ["pass"] * (12 * 3 * 2)


@pytest.mark.parametrize("type", TYPES)
def test_faults_are_wrong(gpugauge, kernel_device, type):
    faults = ["no-epsilon", "no-tail", "one-wrong"] + ["tf32", "half-inside"] * (type == "float32")
    results = outcomes(gpugauge, kernel_device, type, faults, expect=1)
    assert len(results) == 12 * len(faults)
    for each in results:
        is_planted = each["params"]["variant"] != "no-epsilon" or each["workload"].endswith("norm")
        assert each["status"] == ("wrong" if is_planted else "pass"), each
