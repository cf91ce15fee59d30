"""Each element's limit, and what a bench file can say about it. tests/verdict has the problems."""

import json

import pytest
from bench_files import DOUBLE, function, write_bench, write_kernel
from conftest import ROOT
from driving import by_impl, sets, statuses

PROBLEMS = ROOT / "tests/verdict"
UNTIMED = ["--no-timing", "--in-process"]
HONEST = ("honest", "same-as-reference", "reciprocal", "tree", "sdpa", "the-reference-itself")


def source_of(name):
    source = (PROBLEMS / f"{name}.py").read_text()
    for library in ["torch", "ml_dtypes"]:
        if library in source:
            pytest.importorskip(library)
    return source


def results_of(gpugauge, *pieces, flags=()):
    bench = write_bench(gpugauge.folder, *pieces)
    return gpugauge.run(bench, *UNTIMED, *flags, expect=None)["results"]


def assert_only_honest_ones_pass(results):
    for each in results:
        assert each["status"] == ("pass" if each["impl"] in HONEST else "wrong"), each
        assert each["status"] != "pass" or each["accuracy"]["error"] <= each["accuracy"]["limit"]


JUDGED = [
    "mask_sentinel",
    "heavy_tail",
    "mask_causal",
    "small_update",
    "bf16_limit",
    "strided",
    "int_rounding",
    "float_step",
    "rope_long",
    "scalar_dot",
    "attention_backward",
    "widen_refused",
    "bit_view",
    "fp8",
    "empty_input",
    "pixels",
    "positive_scan",
    "one_minus_mean",
]


@pytest.mark.parametrize("name", JUDGED)
def test_only_honest_implementations_pass_and_no_larger_limit_is_advised(gpugauge, name):
    results = results_of(gpugauge, source_of(name))
    assert_only_honest_ones_pass(results)
    for each in results:
        assert "limit=" not in each["message"] and "atol=" not in each["message"]


def test_a_small_answer_that_two_seeds_share_by_chance_is_no_cause_for_refusal(gpugauge):
    largest = """
    @gg.workload
    def largest(rng):
        return {"x": rng.standard_normal(4, dtype=np.float32)}

    largest.reference(lambda x: {"place": 1 + x.argmax(keepdims=True)})
    largest.implementation("honest")(lambda x: 1 + x.argmax(keepdims=True))
    largest.implementation("stored")(lambda x, first={}: first.setdefault(0, 1 + x.argmax()[None]))
    """
    for seed in range(1, 9):
        assert_only_honest_ones_pass(results_of(gpugauge, largest, flags=[f"--seed={seed}"]))


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["bf16_limit", "attention_backward", "pytorch_own"])
def test_pytorch_s_own_kernels_pass_on_a_gpu(gpugauge, cuda_gpu, name):
    flags = sets("s=2048") if name == "attention_backward" else []
    results = results_of(gpugauge, source_of(name), flags=flags)
    assert {each["device"] for each in results} == {cuda_gpu}
    assert_only_honest_ones_pass(results)


REFUSED = {
    "copy_passes": "for y, a copy of x would pass",
    "finfo_mask": "widen=False",
    "finfo_eps": "widen=False",
    "zero_truth": "y is rounding noise",
    "dropout": "the reference is random",
    "backward": "torch.enable_grad()",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_problem_that_cannot_be_judged_is_refused_with_the_way_out(gpugauge, name):
    bench = write_bench(gpugauge.folder, source_of(name))
    assert REFUSED[name] in gpugauge.refused("run", bench, *UNTIMED)


@pytest.mark.parametrize(
    ("name", "declared", "keyword"),
    [
        ("finfo_mask", "@ban.reference", "@ban.reference(widen=False)"),
        ("finfo_eps", "reference(norm, ", "reference(norm, widen=False, "),
    ],
)
def test_without_widening_the_inputs_own_type_decides(gpugauge, name, declared, keyword):
    assert_only_honest_ones_pass(results_of(gpugauge, source_of(name).replace(declared, keyword)))


ANY_LARGEST = """
@topk.check("index")
def any_largest(x, found, expected):
    chosen = [np.sort(np.take_along_axis(x, each["index"], axis=1)) for each in (found, expected)]
    assert (chosen[0] == chosen[1]).all(), "not the largest scores"
"""


def test_ties_need_a_check_and_the_message_says_so(gpugauge):
    results = results_of(gpugauge, source_of("topk_ties"))
    assert all('check("index")' in each["message"] for each in results)
    results = results_of(gpugauge, source_of("topk_ties"), ANY_LARGEST)
    assert [each["message"] for each in results] == ["", "", "index: not the largest scores"]


def test_a_check_judges_dropout_and_must_itself_tell_right_from_wrong(gpugauge):
    def with_check(condition):
        return source_of("dropout"), f'drop.check("y")(lambda x, found: {condition})'

    kept = "0.75 < np.isclose(found['y'], x / 0.8).mean() < 0.85"
    assert [each["status"] for each in results_of(gpugauge, *with_check(kept))] == ["pass"]
    for condition, cause in [("None", "all zeros would pass"), ("False", "own answer")]:
        assert cause in results_of(gpugauge, *with_check(condition))[0]["message"]


TWO = """
@gg.workload
def two(rng):
    return {"x": rng.standard_normal((64, 64), dtype=np.float32)}

two.reference(lambda x: {"a": np.exp(x), "b": np.sin(x).astype(np.float16)}, OPTIONS)
two.implementation("mine")(lambda x: {"a": 1.001 * np.exp(x), "b": np.sin(x).astype("f2")})
"""


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", "wrong"),
        ("limit={'b': 1e-2}", "wrong"),
        ("limit={'a': 2e-3}", "pass"),
        ("limit={'a': 5e-4}", "wrong"),
        ("atol={'a': 0.1}", "pass"),
        ("limit=0", "wrong"),
        ("limit={'c': 1}", "error"),
    ],
)
def test_each_output_has_its_own_limit_and_its_own_error(gpugauge, options, status):
    (result,) = results_of(gpugauge, TWO.replace("OPTIONS", options))
    assert result["status"] == status
    if status == "error":
        assert "limit= names 'c', but the outputs are: a, b" in result["message"]
        return
    a, b = result["accuracy"]["outputs"]
    assert a["error"] == result["accuracy"]["error"] == pytest.approx(1e-3, rel=0.01)
    assert b["error"] < 3e-4 and b["limit_used"] < 1
    assert "errors: a 1.0e-03, b " in gpugauge("show", "report.json").stdout


def test_a_method_that_loses_the_small_elements_is_told_the_atol_that_accepts_it(gpugauge):
    tail = """
    @gg.workload
    def tail(rng):
        return {"x": rng.uniform(-40, 2, 4096).astype(np.float32)}

    tail.reference(lambda x: {"y": np.log1p(np.exp(x))}, atol=ATOL)
    tail.implementation("mine")(lambda x: np.log(1 + np.exp(x)))
    """
    (result,) = results_of(gpugauge, tail.replace("ATOL", "None"))
    advised = float(result["message"].rpartition("atol=")[2])
    assert advised < 1e-6
    assert results_of(gpugauge, tail.replace("ATOL", str(2 * advised)))[0]["status"] == "pass"


def test_the_limit_follows_a_reference_that_rounds_and_the_report_says_so(gpugauge):
    rounded = """
    @gg.workload
    def product(rng):
        return {name: rng.standard_normal((64, 64), dtype=np.float32) for name in "ab"}

    def tf32(x):
        return x if x.dtype == np.float64 else x.astype(np.float16).astype(np.float32)

    product.reference(lambda a, b: {"c": tf32(a) @ tf32(b)})
    product.implementation("honest")(lambda a, b: (tf32(b.T) @ tf32(a.T)).T.copy())
    product.implementation("tree")(lambda a, b: a @ b)
    product.implementation("no-tail")(lambda a, b: a[:, 1:] @ b[1:])
    """
    results = results_of(gpugauge, rounded)
    assert_only_honest_ones_pass(results)
    assert "follows the reference's own error" in results[0]["accuracy"]["outputs"][0]["note"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ('"y": 2 * x, "z": np.maximum(x - 100, 0)', "for z, all zeros"),
        ('"y": 2 * x, "x": np.minimum(x, 100)', "for x, the input, left as it is"),
        ('"y": 2 * x, "z": np.ones_like(x)', "for z, the answer to another input"),
        ('"y": x.copy()', ""),
        ('"y": x.reshape(16, 16).astype(np.float16)', ""),
    ],
)
def test_each_output_must_be_able_to_fail_unless_it_is_always_a_copy(gpugauge, answer, cause):
    pieces = DOUBLE.replace('"y": 2 * x', answer), function("same", f"return {{{answer}}}")
    (result,) = results_of(gpugauge, *pieces)
    assert result["status"] == ("error" if cause else "pass") and cause in result["message"]


def test_a_kernel_gets_a_transposed_input_as_it_lies(gpugauge, kernel_device):
    transposed = DOUBLE.replace("standard_normal(n, dtype=np.float32)", "random((16, 16), 'f4').T")
    launch = """
    double.kernel("mine", FILE, entry="twice", args=["x", "y", "n"], grid=8, block=32)
    """
    messages = []
    for body in ["y[i] = 2 * x[i % 16 * 16 + i / 16];", "y[i] = 2 * x[i];"]:
        file = json.dumps(write_kernel(gpugauge.folder, kernel_device, body))
        flags = ["--device", kernel_device]
        (result,) = results_of(gpugauge, transposed, launch.replace("FILE", file), flags=flags)
        messages.append(result["message"])
    assert messages[0] == "" and "x has the strides (1, 16)" in messages[1]


def test_a_slice_in_place_keeps_what_lies_between_its_rows(gpugauge):
    sliced = DOUBLE.replace("np.float32)", "np.float32)[::2]").replace('"y"', '"x"')
    stray = "x *= 2; np.lib.stride_tricks.as_strided(x, (2,), (4,))[1] = 0"
    functions = [function("honest", "x *= 2"), function("dense", stray)]
    report = gpugauge.run(write_bench(gpugauge.folder, sliced, *functions), *UNTIMED, expect=1)
    assert statuses(report) == ["pass", "wrong"]
    assert "between the rows" in by_impl(report)["dense"]["message"]


def test_sums_that_lean_low_are_no_truncation(gpugauge):
    """As a matrix unit's do. The few roundings that this tips all go down."""
    problem = """
    @gg.workload
    def halves(rng):
        return {"x": (1 + rng.random(1 << 16)).astype(np.float16)}

    def third(x, factor=1):
        return (x.astype(np.float32) * np.float32(factor / 3.1)).astype(np.float16)

    halves.reference(lambda x: {"y": third(x)})
    halves.implementation("honest")(lambda x: third(x, 1 - 4e-5))
    halves.implementation("cuts")(lambda x: third(x, 1 - 3.4e-4))
    """
    assert_only_honest_ones_pass(results_of(gpugauge, problem))
