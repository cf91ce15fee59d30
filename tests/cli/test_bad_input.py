"""Bad input exits 2 with its cause, before anything runs or is written."""

import io
import os
import shlex

import numpy as np
import pytest
from driving import HONEST, MOCK, plugin, sets

REFUSALS = {
    "ftt": "unknown workload 'ftt'; did you mean 'fft'?",
    "FFT": "did you mean 'fft'?",
    "fft --set n=8 batch=4": "write --set batch=4",
    "fft --set bacth=4": "unknown parameter 'bacth'; did you mean 'batch'?",
    "fft --set size=4": "unknown parameter 'size'",
    "fft --set julia.size=4": "julia is not among the selected workloads",
    "fft --set fftt.n=4": "did you mean 'fft'?",
    "fft --set kind=c2c-invers": "did you mean 'c2c-inverse'?",
    "fft copy --set type=f64": "copy type=f64: unknown value 'f64'",
    "fft --set batch": "write KEY=V1,V2",
    "fft --set n=8,batch=4": "one --set for each key",
    "fft --set batch=0": "batch=0: 0 is too small: the least is 1",
    "fft --set batch=-1": "too small",
    "fft --set batch=1.5": "'1.5' is not a whole number",
    "fft --set batch=4,": "'4,' has a stray comma",
    "fft --set n=64, 128": "'64,' has a stray comma",
    "fft --set kind=r2c,,c2r": "stray comma",
    "fft --impl fftw, stockham": "'fftw,' has a stray comma",
    "fft --device ,cpu": "stray comma",
    "fft --device cpu --filter '(.*)*cufft'": "too many steps",
    "fft --set n=1,024": "without thousands separators",
    "fft --set batch=512MB": "sizes are in KiB, MiB",
    "fft --set batch=1KiB": "batch would be 0: one takes 8192 bytes",
    "fft --set n=8x0": "too small",
    "fft --set n=2x2x2x2": "more than three dimensions",
    "fft --set n=100..200": "a range doubles",
    "fft --set n=2^9..2^8": "a range doubles",
    "fft --set batch=2^64": "overflows",
    "fft --set batch=1e30": "overflows",
    "fft --set batch=2^55": "overflows",
    "fft --set n=2^40 --set batch=2^40": "overflows",
    "fft --set n=2^32x2^32": "overflows",
    "julia --set re=nan": "'nan' is not a number",
    "settle --set winners=1.5": "too large: the most is 1",
    "--suite quik": "unknown suite 'quik'; did you mean 'quick'?",
    "--suite gone.json": "cannot read gone.json: No such file",
    "--suite fft-sweep julia": "the suite fft-sweep has no problem of 'julia'",
    "fft --device cpuu": "unknown device 'cpuu'; did you mean 'cpu'?",
    "fft --device cpu:1": "unknown device 'cpu:1'",
    "fft --device cpu --impl fftww": "did you mean 'fftw'?",
    "fft --device cpu --impl openmp": "nothing to run",
    "fft --device cpu --filter c2r": "nothing to run: no case of the 1 selected problem",
    "fft --device cpu --filter '('": "not a regular expression",
    "fft --device cpu --shard 1/2": "nothing to run",
    "--input a.npy": "--input needs the workload",
    "julia --input a.npy": "julia takes no --input",
    "fft --input gone.npy": "gone.npy",
    "fft --plugin gone.so": "gone.so: cannot open shared object file",
    "fft --round 2": "unknown flag '--round'; did you mean '--rounds'?",
    "fft --rounds 0": "--rounds: 0 is not between 1 and",
    "fft --rounds 1 --rounds 2": "--rounds: it can be given only once",
    "fft --filter a --filter b": "--filter: it can be given only once",
    "fft --cache warm --cache cold": "--cache: it can be given only once",
    "fft --cache colt": "did you mean 'cold'?",
    "fft --seed -1": "--seed: -1 is not between 0 and",
    "fft --timeout 0": "more than 0 seconds",
    "fft --timeout 5s": "--timeout: '5s' is not a number",
    "fft --shard 2/2": "2 is not between 0 and 1",
    "fft --shard 2": "write I/N",
    "fft --resume": "--resume needs --out",
    "fft --out -": "it needs a file",
    "fft --out reports/{host}.json": "the folder reports does not exist",
    "fft --out .": "not a regular file",
    "fft --out ''": "the file's name is empty",
    "fft --artifacts ''": "the folder's name is empty",
}


@pytest.mark.parametrize("command", REFUSALS)
def test_a_bad_command_line(gpugauge, command):
    done = gpugauge("run", *shlex.split(command), expect=2)
    assert REFUSALS[command] in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert done.stdout == ""
    assert list(gpugauge.folder.iterdir()) == []


def test_an_unknown_command_and_none(gpugauge):
    assert "unknown command 'rnu'; did you mean 'run'?" in gpugauge.refused("rnu")
    assert "gpugauge devices" in gpugauge.refused()


def test_what_was_typed_stays_text(gpugauge):
    assert "'\\x1b[2J\\nx'" in gpugauge.refused("run", "\x1b[2J\nx")


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        pytest.param(npy(np.ones((4, 8), np.float32))[:-1], "cut", id="cut"),
        pytest.param(npy(np.ones((4, 8), np.int16)), "float32", id="integers"),
        pytest.param(npy(np.array([[1, np.nan]], np.float32)), "NaN", id="nan"),
    ],
)
def test_an_unfit_input_file(gpugauge, contents, cause):
    (gpugauge.folder / "a.npy").write_bytes(contents)
    message = gpugauge.refused("run", "fft", "--input", "a.npy")
    assert "a.npy" in message
    assert cause in message
    assert os.listdir(gpugauge.folder) == ["a.npy"]


def test_a_pipe_cannot_be_the_input(gpugauge):
    os.mkfifo(gpugauge.folder / "pipe")
    assert "not a regular file" in gpugauge.refused("run", "hash-sort", "--input", "pipe")


def test_the_users_file_is_not_overwritten_or_contradicted(gpugauge):
    file = gpugauge.folder / "a.txt"
    file.write_text("x\n")
    run = ["run", "hash-sort", "--input", "a.txt"]
    assert "would overwrite" in gpugauge.refused(*run, "--out", "./a.txt")
    assert "has n=1, which --set cannot change" in gpugauge.refused(*run, *sets("n=2"))
    assert "--artifacts a.txt" in gpugauge.refused("run", *HONEST, "--artifacts", "a.txt")
    assert file.read_text() == "x\n"


def test_a_bad_plug_in(gpugauge):
    assert "registered twice" in gpugauge.refused("list", *plugin("true-pi"), *plugin("short-pi"))
    done = gpugauge("list", *plugin("mock"), expect=2, env={"MOCK_BACKEND_NAME": "mocks"})
    assert "unknown backend 'mock'; did you mean 'mocks'?" in done.stderr


def numbers(count):
    return ",".join(str(n) for n in range(2, count + 2))


def test_a_vast_selection_is_refused_without_being_expanded(gpugauge):
    """Expanding its 10^13 problems would never end."""
    vast = sets(*(f"{key}={numbers(400)}" for key in ["size", "iterations", "re", "im", "scale"]))
    assert "more than 100000 cases" in gpugauge.refused("run", "julia", *vast)


def test_the_limit_counts_cases_and_not_only_problems(gpugauge):
    many = [*MOCK, "--device", "mock:1", *sets(f"n={numbers(6000)}")]
    assert "more than 100000 cases" in gpugauge.refused("run", *many)
