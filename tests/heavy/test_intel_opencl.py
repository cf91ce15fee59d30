"""Our kernels under a second OpenCL compiler, which optimises differently from PoCL's."""

from driving import statuses, write_suite

ODD_REAL_ROWS = {"n": [15, 1009], "batch": 257, "kind": ["r2c", "c2r"]}


def test_our_kernels_pass_on_intels_runtime(gpugauge, opencl_cpu, intel_opencl):
    suite = write_suite(
        gpugauge,
        {"workload": "fft", "set": ODD_REAL_ROWS, "impl": "stockham"},
        {"workload": "fft", "set": {"n": "6x10", "batch": 3, "type": "f16"}, "impl": "stockham"},
        {"workload": "hash-sort", "set": {"n": 5000}},
        {"workload": "julia", "set": {"size": 33}},
        timing=False,
    )
    report = gpugauge.run(*suite, "--device", "opencl", env=intel_opencl)
    assert [device["driver"][:5] for device in report["devices"]] == ["2026."]
    assert set(statuses(report)) == {"pass"}
