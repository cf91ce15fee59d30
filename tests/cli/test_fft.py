"""The fft workload against NumPy, and each implementation on each kind of device."""

import hashlib

import numpy as np
import pytest
from driving import FFT_KINDS, sets

ALL_KINDS = "kind=" + ",".join(FFT_KINDS)


def run(gpugauge, *settings, impl="fftw", device="cpu", more=(), **options):
    selection = ["fft", *sets(*settings), "--device", device, "--impl", impl]
    return gpugauge.run(*selection, "--no-timing", *more, **options)["results"]


def with_arrays(gpugauge, *settings, env=None):
    results = run(gpugauge, *settings, more=["--artifacts", "arrays"], env=env)
    assert results
    for result in results:
        files = result["artifacts"]
        yield result, *(np.load(gpugauge.folder / files[name]) for name in ("input", "output"))


def shape_of(result):
    return tuple(map(int, result["params"]["n"].split("x")))


def numpy_transform(kind, rows, shape):
    axes = tuple(range(1, rows.ndim))
    wide = rows.astype(np.result_type(rows, np.float64))
    if kind == "c2r":
        return np.fft.irfftn(wide, shape, axes, norm="forward")
    if kind == "c2c-inverse":
        return np.fft.ifftn(wide, axes=axes, norm="forward")
    if kind == "c2c":
        return np.fft.fftn(wide, axes=axes)
    spectra = np.fft.rfftn(wide, axes=axes)
    return np.abs(spectra) if kind == "power" else spectra


def assert_close(found, expected, result):
    tolerance = 3e-6 if result["params"]["type"] == "f32" else 2e-14
    assert found.shape == expected.shape, result["case"]
    assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected), result["case"]


def assert_numpy_agrees(result, rows, output):
    kind = result["params"]["kind"]
    assert np.finfo(output.dtype).bits == int(result["params"]["type"][1:])
    found = 10 ** (output.astype(np.float64) / 20) if kind == "power" else output
    assert_close(found, numpy_transform(kind, rows, shape_of(result)), result)


def test_numpy_agrees_with_the_artifacts(gpugauge):
    settings = ["n=1,30,37,6x5,3x4x2", "batch=3", ALL_KINDS, "type=f32,f64"]
    for result, rows, output in with_arrays(gpugauge, *settings):
        assert_numpy_agrees(result, rows, output)


@pytest.mark.parametrize(
    "settings",
    [
        ["n=1,30,37,6x5,3x4x2", "place=in", "kind=r2c,c2r,c2c,c2c-inverse"],
        ["n=1,30,37", "layout=columns", ALL_KINDS],
        ["n=30", "layout=columns", "place=in", "kind=c2c"],
    ],
    ids=["in place", "columns", "both"],
)
def test_artifacts_are_the_logical_arrays_in_every_layout(gpugauge, settings):
    for result, rows, output in with_arrays(gpugauge, *settings, "batch=3", "type=f32,f64"):
        assert len(rows) == 3
        assert_numpy_agrees(result, rows, output)


def test_the_batch_is_the_fastest_axis_of_one_dimension_only(gpugauge):
    assert "one-dimensional" in gpugauge.refused("run", "fft", *sets("layout=columns", "n=4x4"))


def test_an_artifact_read_back_as_input_gives_the_same_transform(gpugauge):
    for made, rows, _ in list(with_arrays(gpugauge, "n=40,6x5", "batch=3", ALL_KINDS)):
        kind, n = made["params"]["kind"], made["params"]["n"]
        more = ["--input", made["artifacts"]["input"], "--artifacts", "again"]
        (result,) = run(gpugauge, f"kind={kind}", f"n={n}", more=more)
        assert "signal" not in result["params"]
        assert_numpy_agrees(result, rows, np.load(gpugauge.folder / result["artifacts"]["output"]))


def expected_signal(name, shape, batch):
    points = np.prod(shape)
    j = np.tile(np.arange(points), (batch, 1)).reshape(batch, *shape)
    if name == "ramp":
        return j
    if name == "impulse":
        return j == min(1, points - 1)
    peaks = j == ((1 + np.arange(batch)) % points).reshape(batch, *[1] * len(shape))
    return numpy_transform("c2c-inverse", peaks, shape)


def test_the_signals_are_as_defined_and_c2r_gets_their_spectra(gpugauge):
    settings = ["n=1,16,21,4x6", "batch=23", "kind=r2c,c2c,c2r", "type=f64"]
    for result, rows, _ in with_arrays(gpugauge, *settings, "signal=ramp,impulse,tone"):
        kind, shape = result["params"]["kind"], shape_of(result)
        expected = expected_signal(result["params"]["signal"], shape, 23)
        if kind != "c2c":
            expected = expected.real
        if kind == "c2r":
            expected = numpy_transform("r2c", expected, shape)
        assert_close(rows, expected.astype(rows.dtype), result)


def test_random_input_is_uniform_and_follows_the_seed(gpugauge):
    ((result, rows, _),) = with_arrays(gpugauge, "n=256", "batch=64", "kind=c2c")
    for part in (rows.real, rows.imag):
        assert -0.5 <= part.min() < -0.49 and 0.49 < part.max() < 0.5
        assert part.var() == pytest.approx(1 / 12, rel=0.05)
    more = ["--seed", 2, "--artifacts", "other"]
    (result,) = run(gpugauge, "n=256", "batch=64", "kind=c2c", more=more)
    assert not np.array_equal(rows, np.load(gpugauge.folder / result["artifacts"]["input"]))


@pytest.mark.parametrize("threads", ["1", "5"])
def test_inputs_are_the_same_bytes_everywhere(gpugauge, threads):
    settings = ["n=6x37", "batch=99", "kind=c2c,c2r", "type=f32,f64", "signal=random,tone"]
    cases = with_arrays(gpugauge, *settings, env={"OMP_NUM_THREADS": threads})
    inputs = sorted((result["case"], rows.tobytes()) for result, rows, _ in cases)
    digest = hashlib.sha256(b"".join(data for _, data in inputs)).hexdigest()
    assert digest[:16] == "83f2a5ea92de23ed"


def statuses(results):
    assert results
    return {result["status"] for result in results}


def test_the_textbook_forms_pass(gpugauge, kernel_device):
    where = {"device": kernel_device, "impl": "butterfly,matrix"}
    results = run(gpugauge, "n=1,2,256", "batch=65", ALL_KINDS, "type=f32,f64", **where)
    assert statuses(results) == {"pass"}


def test_the_matrix_form_keeps_its_limit_on_constant_rows(gpugauge, kernel_device):
    """Their rounding errors all go one way."""
    levels = np.random.default_rng(1).uniform(0.1, 10, (200, 1))
    np.save(gpugauge.folder / "flat.npy", np.tile(levels, 128).astype(np.float32))
    results = run(gpugauge, device=kernel_device, impl="matrix", more=["--input", "flat.npy"])
    assert [(each["status"], each.get("warnings")) for each in results] == [("pass", None)]


def test_the_textbook_forms_say_what_they_lack(gpugauge, kernel_device):
    where = {"device": kernel_device, "impl": "butterfly,matrix"}
    results = run(gpugauge, "n=131,8192,4x4", "batch=2", **where)
    passed = {(r["impl"], r["params"]["n"]) for r in results if r["status"] == "pass"}
    assert passed == {("matrix", "131"), ("butterfly", "8192")}
    assert all("1-D" in r["message"] for r in results if r["status"] != "pass")


@pytest.fixture(params=["clfft", "vkfft"])
def opencl_library(request, gpugauge, kernel_device):
    if not kernel_device.startswith("opencl"):
        pytest.skip("they are tested on CUDA below")
    if not (gpugauge.build / "lib" / "gpugauge" / f"opencl-{request.param}.so").exists():
        pytest.skip(f"built without {request.param}")
    return {"device": kernel_device, "impl": request.param}


@pytest.mark.parametrize(
    "settings",
    [["kind=c2r,c2c"], ["kind=r2c", "place=in"], ["kind=c2c", "layout=columns"]],
    ids=["rows", "in place", "columns"],
)
def test_the_opencl_libraries_pass(gpugauge, opencl_library, settings):
    assert statuses(run(gpugauge, "n=64", "batch=65", *settings, **opencl_library)) == {"pass"}


def test_a_silent_row_beside_a_loud_one_is_flagged_and_not_wrong(gpugauge, opencl_library):
    rows = np.random.default_rng(1).standard_normal((65, 64)).astype(np.float32)
    rows[1::3] = 0
    np.save(gpugauge.folder / "rows.npy", rows)
    (result,) = run(gpugauge, "place=in", more=["--input", "rows.npy"], **opencl_library)
    assert result["status"] == "pass"
    # Whether VkFFT pairs rows depends on the device.
    flags = [each["kind"] for each in result.get("warnings", [])]
    assert flags == ["quiet-rows"] or (flags == [] and result["impl"] == "vkfft")


@pytest.mark.parametrize("impl", ["cufft", "vkfft"])
def test_the_cuda_libraries_take_other_layouts(gpugauge, cuda_gpu, impl):
    def outcome(*settings, expect=0):
        flags = {"device": cuda_gpu, "impl": impl, "expect": expect}
        return statuses(run(gpugauge, *settings, "batch=129", **flags))

    assert outcome("n=15,1000,6x9", "kind=r2c,c2r,c2c", "place=in") == {"pass"}
    assert outcome("n=15,1000", "kind=c2c", "layout=columns", "place=in,out") == {"pass"}
    assert outcome("n=16", "layout=columns", "place=in", expect=2) == {"unsupported"}
    assert outcome("n=1000", "type=f16", expect=2) == {"unsupported"}


def test_cufft_takes_halves_and_fuses_power(gpugauge, cuda_gpu):
    settings = ["n=256,16x32", "batch=9", ALL_KINDS, "type=f16,bf16"]
    assert statuses(run(gpugauge, *settings, device=cuda_gpu, impl="cufft")) == {"pass"}
    settings = ["n=15,1000,65536", "batch=9", "kind=power", "type=f32,f64"]
    assert statuses(run(gpugauge, *settings, device=cuda_gpu, impl="cufft-fused")) == {"pass"}


@pytest.mark.parametrize("impl", ["cufft", "vkfft", "cublas", "matrix-tensor"])
def test_the_cuda_implementations_pass(gpugauge, cuda_gpu, impl):
    types = "type=f32" if impl == "matrix-tensor" else "type=f32,f64"
    results = run(gpugauge, "n=15,1000", "batch=129", ALL_KINDS, types, device=cuda_gpu, impl=impl)
    assert statuses(results) == {"pass"}


def test_split_operands_keep_rows_of_any_loudness(gpugauge, cuda_gpu):
    loudness = np.array([1e30, 1, 1e-30, 0, 1e-36])[:, None]
    rows = np.random.default_rng(1).standard_normal((5, 500)) * loudness
    np.save(gpugauge.folder / "rows.npy", rows.astype(np.float32))
    results = run(gpugauge, device=cuda_gpu, impl="matrix-tensor", more=["--input", "rows.npy"])
    assert statuses(results) == {"pass"}


def test_vkfft_stays_inside_a_batch_that_takes_several_launches(gpugauge, cuda_gpu):
    results = run(gpugauge, "n=64", "batch=2000001", "kind=r2c,c2c", device=cuda_gpu, impl="vkfft")
    assert statuses(results) == {"pass"}
