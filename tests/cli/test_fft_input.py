"""`run fft --input`, on files as NumPy users save them."""

import io

import numpy as np
import pytest

ROWS = np.random.default_rng(1).standard_normal((3, 4, 10))
COMPLEX_ROWS = ROWS + 1j * ROWS[::-1]
RUN = ["fft", "--input", "data.npy", "--device", "cpu", "--no-timing"]


def saved(array, save=np.save, **options):
    stream = io.BytesIO()
    save(stream, array, **options)
    return stream.getvalue()


def with_value(value):
    rows = ROWS.copy()
    rows[2, 1, 3] = value
    return rows


def result_for(gpugauge, contents, *more):
    (gpugauge.folder / "data.npy").write_bytes(contents)
    (result,) = gpugauge.run(*RUN, "--artifacts", "arrays", *more)["results"]
    assert result["status"] == "pass"
    return result, np.load(gpugauge.folder / result["artifacts"]["output"])


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (ROWS[0, 0].astype("f4"), "n=10,batch=1,kind=r2c,type=f32"),
        (ROWS[0], "n=10,batch=4,kind=r2c,type=f64"),
        (COMPLEX_ROWS.astype("c8"), "n=4x10,batch=3,kind=c2c,type=f32"),
        (COMPLEX_ROWS.reshape(3, 2, 2, 10), "n=2x2x10,batch=3,kind=c2c,type=f64"),
    ],
)
def test_the_problem_follows_from_the_file(gpugauge, array, expected):
    result, _ = result_for(gpugauge, saved(array))
    assert result["case"].startswith(f"fft/{expected},input=")


@pytest.mark.parametrize("rows", [ROWS.astype("f4"), COMPLEX_ROWS], ids=["real", "complex"])
def test_every_way_to_save_an_array_gives_one_result(gpugauge, rows):
    clean, output = result_for(gpugauge, saved(rows))
    for contents in [
        saved(np.asfortranarray(rows)),
        saved(rows.astype(rows.dtype.newbyteorder(">"))),
        saved(rows, np.lib.format.write_array, version=(2, 0)),
        saved(rows, np.lib.format.write_array, version=(3, 0)),
        saved(rows).replace(b"(3, 4, 10), ", b"(3L,4L,10L),"),
    ]:
        result, same = result_for(gpugauge, contents)
        assert result["case"] == clean["case"]
        np.testing.assert_allclose(same, output, atol=1e-5)
    assert result_for(gpugauge, saved(rows[::-1]))[0]["case"] != clean["case"]


def test_float64_runs_as_float32_on_request(gpugauge):
    result, output = result_for(gpugauge, saved(ROWS), "--set", "type=f32")
    assert (result["params"]["type"], output.dtype) == ("f32", np.complex64)
    np.testing.assert_allclose(output, np.fft.rfftn(ROWS, axes=(1, 2)), atol=1e-5)


@pytest.mark.parametrize("length", [10, 9])
def test_c2r_takes_what_rfftn_makes(gpugauge, length):
    signal = ROWS[..., :length]
    spectra = saved(np.fft.rfftn(signal, axes=(1, 2)))
    _, output = result_for(gpugauge, spectra, "--set", "kind=c2r", "--set", f"n=4x{length}")
    np.testing.assert_allclose(output / (4 * length), signal, atol=1e-14)


BAD_FILES = {
    "the file is empty": b"",
    "not a NumPy .npy file": b"1.0,2.0\n3.0,4.0\n",
    ".npz archive": saved(ROWS, np.savez),
    "cut short, inside its header": saved(ROWS)[:40],
    "needs 960 bytes, and 959 are there": saved(ROWS)[:-1],
    "one array to a file": saved(ROWS) * 2,
    "format version 4": saved(ROWS).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "header is damaged": saved(ROWS).replace(b"(3,", b"(x,"),
    "overflows": saved(ROWS).replace(b"10), }" + b" " * 17, b"1" + b"0" * 18 + b"), }"),
    "holds int16": saved(ROWS.astype("i2")),
    "holds uint8": saved(np.ones(4, "u1")),
    "holds float16": saved(ROWS.astype("f2")),
    "holds booleans": saved(ROWS > 0),
    "holds Python objects": saved(ROWS.astype(object)),
    "holds records": saved(np.zeros(4, [("left", "f4"), ("right", "f4")])),
    "the array is empty": saved(ROWS[:0]),
    "0 dimensions": saved(np.float32(1)),
    "5 dimensions": saved(ROWS[None, None]),
    "row 2, index 13 is NaN": saved(np.asfortranarray(with_value(np.nan))),
    "row 2, index 13 is infinite": saved(with_value(-np.inf).astype("c8")),
    "can overflow float32": saved(np.full(64, 1e37, "f4")),
    "underflows float32": saved(np.full(64, 1e-42, "f4")),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_by_name_and_cause(gpugauge, cause):
    (gpugauge.folder / "data.npy").write_bytes(BAD_FILES[cause])
    message = gpugauge.refused("run", *RUN)
    assert "data.npy" in message
    assert cause in message


def test_a_missing_file_and_a_folder_are_refused(gpugauge):
    assert "No such file" in gpugauge.refused("run", *RUN)
    (gpugauge.folder / "data.npy").mkdir()
    assert "not a regular file" in gpugauge.refused("run", *RUN)


@pytest.mark.parametrize(
    ("array", "settings", "cure"),
    [
        (ROWS, ["kind=c2c"], "astype(numpy.complex128)"),
        (COMPLEX_ROWS, ["kind=power"], "array.real"),
        (COMPLEX_ROWS, ["n=40"], "n=4x10"),
        (COMPLEX_ROWS, ["kind=c2r", "n=4x10"], "n=4x18 or n=4x19"),
        (COMPLEX_ROWS, ["kind=c2r", "n=4x18"], "kind=c2c-inverse"),
        (np.fft.rfft(ROWS[0, :, :9]), ["kind=c2r", "n=8"], "--set n=9"),
        (np.array([1, 2j, 3, 4j, 5 + 1j]), ["kind=c2r", "n=8"], "bin [4] must be real, but"),
        (np.array([1, 2j, 3, 4j, 5 + 1j]), ["kind=c2r", "n=8"], "is 1; set that to zero"),
        (ROWS * 1e40, ["type=f32"], "can overflow float32"),
        (ROWS * 1e4, ["type=f16"], "can overflow float16"),
        (ROWS * 1e-7, ["type=f16"], "underflows float16"),
        (np.full(64, 1e18, "f4"), ["kind=power"], "scale them"),
    ],
)
def test_a_problem_that_does_not_suit_the_data_is_refused(gpugauge, array, settings, cure):
    np.save(gpugauge.folder / "data.npy", array)
    assert cure in gpugauge.refused("run", *RUN, *(f"--set={setting}" for setting in settings))
