"""A mistake in a bench file gets its own file and line, and no traceback."""

import pytest
from bench_files import DOUBLE, function, kernel, place_of, write_bench, write_kernel
from driving import by_impl

UNTIMED = ["--no-timing", "--in-process"]
HONEST = function("honest", "return x + x")


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("def broken(:\n", "broken", "SyntaxError"),
        ("import no_such_library\n", "no_such", "No module named 'no_such_library'"),
        (DOUBLE.replace("2 * x", "x.nothing") + HONEST, "x.nothing", "AttributeError"),
        (DOUBLE.replace("reference(x)", "reference(z)") + HONEST, "@double.ref", "only: n, x"),
        (DOUBLE.replace('{"y": 2 * x}', "2 * x") + HONEST, "@double.ref", "dict of outputs"),
        (DOUBLE.partition("@double.ref")[0], "@gg.workload", "has no reference"),
        (DOUBLE.replace("256", "[1, 2]"), "@gg.workload", "--set n=A,B"),
        (DOUBLE + kernel("absent.cl"), "absent.cl", "there is no file"),
        (DOUBLE + function("f", "pass", options='using="jax"'), "jax", "one of: numpy, torch"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused(gpugauge, source, line, cause):
    message = gpugauge.refused("run", write_bench(gpugauge.folder, source), *UNTIMED)
    assert f"gpugauge: {place_of(gpugauge.folder, line)}: " in message
    assert cause in message and "Traceback" not in message


def test_a_function_s_mistake_fails_its_case_alone(gpugauge):
    mistakes = {
        "raises": ("1 / 0", "x", "1 / 0", "ZeroDivisionError"),
        "exits": ("raise SystemExit(0)", "x", "SystemExit", "SystemExit"),
        "shape": ("return x[1:]", "x", '"shape"', "the shape (255,); expected is (256,)"),
        "type": ("return x.astype(float)", "x", '"type"', "the type float64; expected is float32"),
        "name": ("return {'z': x}", "x", '"name"', "returned 'z', but the outputs are: y"),
        "silent": ("x + x", "x", '"silent"', "neither takes the output y nor returns it"),
        "asks": ("pass", "w", '"asks"', "asks for 'w', but there is only: n, x, y, stream"),
    }
    functions = [function(name, body, takes) for name, (body, takes, *_) in mistakes.items()]
    bench = write_bench(gpugauge.folder, DOUBLE, *functions, HONEST)
    results = by_impl(gpugauge.run(bench, *UNTIMED, expect=1))
    assert results["honest"]["status"] == "pass"
    for name, (*_, line, cause) in mistakes.items():
        assert results[name]["status"] == "error"
        assert results[name]["message"].startswith(place_of(gpugauge.folder, line) + ": ")
        assert cause in results[name]["message"]


def test_a_launch_that_does_not_suit_the_kernel_names_the_cause(gpugauge, kernel_device):
    mistakes = {
        "few": ({"args": '["x", "y"]'}, "args has 2 arguments, but the kernel takes 3"),
        "order": ({"args": '["x", "n", "y"]'}, "argument 2, n, is a number"),
        "wide": ({"args": '["x", "y", np.int64(1)]'}, "type i64"),
        "real": ({"args": '["x", "y", 0.5]'}, "type f32"),
        "unknown": ({"args": '["x", "y", "m"]'}, "names 'm', but there is only: x, y, n"),
        "entry": ({"entry": '"thrice"'}, "thrice"),
        "grid": ({"grid": "lambda n: n / 32"}, "divide with //"),
        "block": ({"block": 65536}, "CL_INVALID_WORK" if "opencl" in kernel_device else "allows"),
    }
    file = write_kernel(gpugauge.folder, kernel_device)
    lines = [kernel(file, name, **keywords) for name, (keywords, _) in mistakes.items()]
    bench = write_bench(gpugauge.folder, DOUBLE, *lines)
    results = by_impl(gpugauge.run(bench, "--device", kernel_device, *UNTIMED, expect=1))
    for name, (_, cause) in mistakes.items():
        assert results[name]["status"] == "error"
        assert results[name]["message"].startswith(place_of(gpugauge.folder, f'("{name}"') + ": ")
        assert cause in results[name]["message"]


def test_a_compile_error_comes_with_its_log(gpugauge, kernel_device):
    file = write_kernel(gpugauge.folder, kernel_device, "y[i] = undeclared;")
    bench = write_bench(gpugauge.folder, DOUBLE, kernel(file))
    table = gpugauge("run", bench, "--device", kernel_device, "--no-timing", expect=1).stdout
    assert f"{file} does not compile" in table and "undeclared" in table
    assert f"{file}:3" in table or f"{file}(3)" in table
