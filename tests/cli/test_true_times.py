"""No false time gets through, and a true one is explained. tests/time has the GPU's problems."""

import json

import made_up
import pytest
from bench_files import DOUBLE, QUICKLY, function, kernel, write_bench, write_kernel
from conftest import ROOT
from driving import by_impl, sets, statuses

PROBLEMS = ROOT / "tests/time"


def time_of(result):
    return result["time"]["median_s"]


def test_what_a_copy_of_the_returned_array_has_to_do_is_timed(gpugauge):
    bench = write_bench(
        gpugauge.folder,
        """
        import collections, time

        @gg.workload
        def transpose(rng):
            # Bytes take far longer to transpose than to copy.
            return {"x": rng.integers(256, size=(1000, 1000), dtype=np.uint8)}

        class Lazy(collections.UserDict):
            def __getitem__(self, name):
                time.sleep(0.005)
                return self.data[name].T.copy()

        transpose.reference(lambda x: {"y": x.T})
        transpose.implementation("honest")(lambda x: x.T.copy())
        transpose.implementation("view")(lambda x: x.T)
        transpose.implementation("view-of-a-copy")(lambda x: x.copy().T)
        transpose.implementation("lazy")(lambda x: Lazy(y=x))
        """,
    )
    results = by_impl(gpugauge.run(bench, *QUICKLY))
    assert time_of(results["lazy"]) > 0.005
    # A busy host can only add time, so the measure is the honest copy's fastest call.
    transposing = min(map(min, results["honest"]["time"]["rounds"]))
    assert min(map(time_of, results.values())) > transposing / 3


def test_code_that_leaves_the_timed_queue_late_is_wrong(gpugauge, opencl_cpu):
    pytest.importorskip("pyopencl")
    late = """
    import itertools, pyopencl

    def side_queue(stream):
        return pyopencl.CommandQueue(stream.context)

    @double.implementation("late", using="pyopencl", setup=side_queue)
    def late(x, state, calls=itertools.count()):
        if next(calls) < 12:
            return x + x
        early = x.with_queue(state) + x.with_queue(state)
        state.finish()
        return early
    """
    flags = [write_bench(gpugauge.folder, DOUBLE, late), "--device", opencl_cpu, *QUICKLY]
    (result,) = gpugauge.run(*flags, expect=1)["results"]
    # The side queue races with whatever restores the input, so a plain sample may catch it first.
    assert result["status"] == "wrong"
    assert result["message"].startswith(("work outside the timed window", "right at first"))


def test_every_sample_of_a_kernel_that_never_repeats_its_bits_is_checked(gpugauge):
    slow_check = """
    import itertools, time

    @double.check("y")
    def close(found, expected):
        time.sleep(0.1)
        assert np.allclose(found["y"], expected["y"])

    calls = itertools.count()
    """
    body = "y = x + x; y[next(calls) % 256] *= 1 + 2**-22; return y"
    bench = write_bench(gpugauge.folder, DOUBLE, slow_check, function("varies", body))
    (result,) = gpugauge.run(bench, *QUICKLY)["results"]
    assert not result["deterministic"]
    assert 3 <= len(result["time"]["rounds"][0]) < result["calls_checked"] < 30


def test_scratch_buffers_have_guard_zones(gpugauge, kernel_device):
    file = write_kernel(gpugauge.folder, kernel_device, "y[i] = 2 * x[i]; s[i + 1] = 0;")
    source = gpugauge.folder / file
    pointer = "global float* s" if "opencl" in kernel_device else "float* s"
    source.write_text(source.read_text().replace("int n", pointer))
    declared = kernel(file, args='["x", "y", "s"]', scratch='{"s": lambda n: 4 * n}')
    flags = [write_bench(gpugauge.folder, DOUBLE, declared), "--device", kernel_device]
    (result,) = gpugauge.run(*flags, "--no-timing", expect=1)["results"]
    assert "wrote past the end of s, which has 1024 bytes" in result["message"]


LOOKUP = """
@gg.workload(rows=2**16, OPTIONS)
def lookup(rng, rows):
    table = np.resize(rng.integers(99, size=4099, dtype="u1"), (rows, 4096))
    return {"table": table, "ids": rng.integers(rows, size=16)}

lookup.reference(lambda table, ids: {"y": table[ids]})
lookup.implementation("honest", setup=lambda table, ids: table[ids])(lambda table, ids: table[ids])
"""


@pytest.mark.parametrize("options", ["", "bytes=lambda: 2 * 16 * 4096"])
def test_a_lookup_is_not_charged_for_its_table_and_may_warm_up_on_indices(gpugauge, options):
    bench = write_bench(gpugauge.folder, LOOKUP.replace("OPTIONS", options))
    (result,) = gpugauge.run(bench, *QUICKLY)["results"]
    assert "above-ceiling" not in json.dumps(result.get("warnings"))
    assert not options or result["work"]["bytes"] == 2 * 16 * 4096


def test_an_answer_from_the_set_up_is_wrong(gpugauge):
    early = function("early", "return state.copy()", "state", "setup=lambda x: 2 * x")
    assert statuses(
        gpugauge.run(write_bench(gpugauge.folder, DOUBLE, early), *QUICKLY, expect=1)
    ) == ["wrong"]


def timed(**fields):
    result = made_up.result()
    return {**result, "time": {**result["time"], **fields}}


def test_times_from_two_clocks_are_not_compared(gpugauge):
    made_up.save(gpugauge, "a.json", [timed(host_timed=True), made_up.result(2)])
    made_up.save(gpugauge, "b.json", [timed(clock="device"), made_up.result(2)])
    assert "timed on other clocks" in gpugauge("diff", "a.json", "b.json").stdout
    gate = ["check", "b.json", "--baseline=a.json", "--max-slowdown=5%"]
    assert "other clocks" in gpugauge(*gate, expect=1).stdout


def test_the_loop_is_shown_where_the_host_bounds_it_and_can_be_judged(gpugauge):
    for name, loop_s in [("a.json", 1e-3), ("b.json", 5e-3)]:
        made_up.save(gpugauge, name, [timed(enqueue_s=loop_s, loop_rounds_s=[loop_s] * 3)])
    assert "loop" not in gpugauge("show", "a.json").stdout
    assert "the host bounds it: launching a call takes 5.00 ms" in gpugauge("show", "b.json").stdout
    gate = ["check", "b.json", "--baseline=a.json", "--max-slowdown=5%", "--strict"]
    gpugauge(*gate)
    assert "in a loop" in gpugauge(*gate, "--metric=loop", expect=1).stdout
    (row,) = made_up.comparison(gpugauge, "a.json", "b.json", "--metric=loop")["rows"]
    assert row["verdict"] == "slower"


def test_a_run_times_the_loop_and_says_why_it_cannot_explain(gpugauge):
    bench = write_bench(
        gpugauge.folder, "import time", DOUBLE, function("slow", "time.sleep(0.002); return x + x")
    )
    (result,) = gpugauge.run(bench, *QUICKLY, "--explain")["results"]
    assert result["time"]["clock"] == "host"
    assert 0.002 < result["time"]["enqueue_s"] <= result["time"]["loop_s"]
    assert result["message"] == "no list of kernels: the backend cpu has no profiler"


def on_gpu(gpugauge, name, *flags, expect=0):
    pytest.importorskip("cupy" if name == "l2" else "torch")
    return gpugauge.run(PROBLEMS / f"{name}.py", "--rounds=1", *flags, expect=expect)


def test_a_view_or_a_lazy_tensor_is_timed_with_its_work(gpugauge, cuda_gpu):
    honest, view, product, lazy = on_gpu(gpugauge, "untimed_copy")["results"]
    assert time_of(view) > 0.8 * time_of(honest) and time_of(lazy) > 0.8 * time_of(product)


def test_a_side_stream_after_the_warm_up_is_wrong(gpugauge, cuda_gpu):
    report = on_gpu(gpugauge, "side_stream_after_warmup", expect=1)
    assert statuses(report) == ["pass", "wrong", "wrong"]


def test_an_honest_lookup_is_not_flagged_and_a_graph_can_be_captured(gpugauge, cuda_gpu):
    for name in ["sparse_access", "graph_setup"]:
        assert not any("warnings" in each for each in on_gpu(gpugauge, name)["results"])


def test_a_case_leaves_neither_graphs_nor_a_set_aside_behind(gpugauge, cuda_gpu):
    report = on_gpu(gpugauge, "l2", *sets("mb=16"))
    assert "shared-device" not in json.dumps(report)
    notes = (gpugauge.folder / "set-aside.txt").read_text().splitlines()
    assert len({line.split()[1] for line in notes}) == 1
    swept, alone = on_gpu(gpugauge, "compiled", *sets("cols=512,1024"))["results"][2:]
    assert time_of(swept) == pytest.approx(time_of(alone), rel=0.15)


def test_explain_lists_the_kernels_of_a_chain_and_of_its_graph(gpugauge, cuda_gpu):
    results = by_impl(on_gpu(gpugauge, "launch_bound", "--impl=eager,graph", "--explain"))
    for result in results.values():
        assert len(result["kernels"]) == 100
        assert all(each["registers"] and 0 < each["occupancy"] <= 1 for each in result["kernels"])
    table = gpugauge("show", "report.json").stdout
    assert "the host bounds it" in table and "Launches bound it" in table
