"""The project's own gate: the accuracy suite against the baseline in results/."""


def test_the_accuracy_suite_holds_its_baseline(gpugauge, opencl_cpu):
    gpugauge.run("--suite", "accuracy", "--device", f"{opencl_cpu},cpu")
    baseline = gpugauge.root / "results" / "accuracy-baseline.json"
    required = ["--require", "opencl/stockham", "--require", "opencl/tuned", "--require", "cpu"]
    gpugauge("check", "report.json", "--baseline", baseline, *required)
