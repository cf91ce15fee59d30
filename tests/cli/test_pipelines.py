"""convolve and spectrogram against NumPy, and on recordings as users save them."""

import io
import wave

import numpy as np
import pytest
from driving import saved_report, sets

STEREO = np.random.default_rng(1).integers(-32768, 32768, (2, 500), dtype=np.int16)
FRAMES = sets("n=64", "hop=48")


def with_arrays(gpugauge, *selection, device="cpu"):
    report = gpugauge.run(*selection, "--device", device, "--no-timing", "--artifacts", "arrays")
    assert report["results"]
    for result in report["results"]:
        assert result["status"] == "pass", result["case"]
        files = result["artifacts"].items()
        yield result, {name: np.load(gpugauge.folder / path) for name, path in files}


def assert_close(found, expected, result):
    tolerance = 2e-14 if result["params"]["type"] == "f64" else 3e-6
    assert found.shape == expected.shape, result["case"]
    assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected), result["case"]


def assert_is_convolution(result, arrays):
    rows = arrays["input"].astype(np.result_type(arrays["input"], np.float64))
    shape, axes = rows.shape[1:], tuple(range(1, rows.ndim))
    if result["params"]["data"] == "real":
        expected = np.fft.irfftn(np.fft.rfftn(rows, axes=axes) * arrays["filter"], shape, axes)
    else:
        expected = np.fft.ifftn(np.fft.fftn(rows, axes=axes) * arrays["filter"], axes=axes)
    assert_close(arrays["output"], expected, result)


def assert_is_spectrogram(result, arrays):
    n, hop, window = (result["params"][name] for name in ("n", "hop", "window"))
    samples = arrays["input"].astype(np.float64) / (32768 if arrays["input"].dtype == "i2" else 1)
    frames = np.lib.stride_tricks.sliding_window_view(samples, n, axis=1)[:, ::hop]
    weights = np.hanning(n + 1)[:-1] if window == "hann" and n > 1 else 1
    assert arrays["output"].dtype == np.float32
    magnitudes = 10 ** (arrays["output"].astype(np.float64) / 20)
    assert_close(magnitudes, np.abs(np.fft.rfft(frames * weights)), result)


def test_numpy_agrees_with_convolve(gpugauge):
    settings = sets("n=1,30,37,6x5,3x4x2", "batch=3", "data=real,complex", "type=f32,f64")
    for result, arrays in with_arrays(gpugauge, "convolve", *settings):
        assert_is_convolution(result, arrays)


def test_numpy_agrees_with_spectrogram(gpugauge):
    settings = ["n=1,30,37", "hop=1,11,50", "samples=37,200", "window=hann,none", "type=i16,f32"]
    for result, arrays in with_arrays(gpugauge, "spectrogram", *sets(*settings, "channels=3")):
        assert_is_spectrogram(result, arrays)


def test_every_implementation_runs_both_pipelines(gpugauge, kernel_device):
    settings = sets("n=64", "batch=65", "data=complex")
    for result, arrays in with_arrays(gpugauge, "convolve", *settings, device=kernel_device):
        assert_is_convolution(result, arrays)
        if result["impl"] == "vkfft":
            (device,) = saved_report(gpugauge)["devices"]
            has_its_own = device["libraries"]["vkfft"].startswith("1.2.")
            assert ("VkFFT convolution" in result["plan"]) == has_its_own
    settings = sets("n=64", "hop=17", "samples=1001", "channels=3", "type=i16")
    for result, arrays in with_arrays(gpugauge, "spectrogram", *settings, device=kernel_device):
        assert_is_spectrogram(result, arrays)


def test_gpus_pass_the_pipelines_suite(gpugauge, any_gpu):
    results = gpugauge.run("--suite", "pipeline-accuracy", "--device", any_gpu)["results"]
    # cuFFT has no callbacks for some prime lengths.
    others = {(each["impl"], each["status"]) for each in results if each["status"] != "pass"}
    assert others <= {("cufft-fused", "unsupported")}


def as_wav(samples, width=2):
    """Of 16-bit samples, in `width` bytes each."""
    widened = (samples.T.astype("<i4", order="C") << 16).view("u1").reshape(-1, 4)
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((len(samples), width, 16000, 0, "NONE", ""))
        file.writeframes(widened[:, 4 - width :].tobytes())
    return stream.getvalue()


def as_npy(array, save=np.save):
    stream = io.BytesIO()
    save(stream, array)
    return stream.getvalue()


def skip_without_sndfile(gpugauge, contents):
    built_without = b"reads no sound files" in (gpugauge.build / "lib/gpugauge/fft.so").read_bytes()
    if built_without and not contents.startswith((b"\x93NUMPY", b"PK")):
        pytest.skip("built without libsndfile")


RECORDINGS = {
    "16-bit wav": (as_wav(STEREO), "i16"),
    "24-bit wav": (as_wav(STEREO, 3), "f32"),
    "wav whose header was never finished": (
        as_wav(STEREO)[:40] + b"\xff" * 4 + as_wav(STEREO)[44:],
        "i16",
    ),
    "int16": (as_npy(STEREO), "i16"),
    "big-endian, Fortran order": (as_npy(np.asfortranarray(STEREO.astype(">i2"))), "i16"),
    "uint16": (as_npy((STEREO.astype("i4") + 32768).astype("u2")), "i16"),
    "int32": (as_npy(STEREO.astype("i4") << 16), "f32"),
    "float64": (as_npy(STEREO / 32768), "f32"),
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_way_to_save_a_recording_gives_its_samples(gpugauge, name):
    contents, sample_type = RECORDINGS[name]
    skip_without_sndfile(gpugauge, contents)
    (gpugauge.folder / "clip").write_bytes(contents)
    ((result, arrays),) = with_arrays(gpugauge, "spectrogram", "--input", "clip", *FRAMES)
    assert f"samples=500,channels=2,type={sample_type},input=" in result["case"]
    assert np.array_equal(arrays["input"], STEREO if sample_type == "i16" else STEREO / 32768)
    assert_is_spectrogram(result, arrays)


def test_silence_is_the_floor_of_the_decibels(gpugauge):
    np.save(gpugauge.folder / "clip.npy", np.zeros(500, "i2"))
    ((_, arrays),) = with_arrays(gpugauge, "spectrogram", "--input", "clip.npy", *FRAMES)
    np.testing.assert_allclose(arrays["output"], np.full((1, 10, 33), -379.2978), atol=1e-3)


BAD_RECORDINGS = {
    "the file is empty": b"",
    "export it as a PCM .wav file": b"0.1,0.2\n0.3,0.4\n",
    ".npz archive": as_npy(STEREO, np.savez),
    "no samples": as_wav(STEREO[:, :0]),
    "choose a shorter frame": as_wav(STEREO[:, :63]),
    "save array.T instead": as_npy(STEREO.T),
    "save array.real instead": as_npy(STEREO.astype("c8")),
    "64-bit integers": as_npy(STEREO.astype("i8")),
    "3 dimensions": as_npy(STEREO[None]),
    "channel 1, sample 0 is NaN": as_npy(STEREO * np.array([[1], [np.nan]])),
    "scale them": as_npy(STEREO * 1e20),
}


@pytest.mark.parametrize("cause", BAD_RECORDINGS)
def test_a_bad_recording_is_refused_by_name_and_cause(gpugauge, cause):
    skip_without_sndfile(gpugauge, BAD_RECORDINGS[cause])
    (gpugauge.folder / "clip.wav").write_bytes(BAD_RECORDINGS[cause])
    message = gpugauge.refused("run", "spectrogram", "--input", "clip.wav", *FRAMES)
    assert "clip.wav" in message
    assert cause in message


def test_a_frame_longer_than_the_samples_is_refused(gpugauge):
    assert "too few for one frame" in gpugauge.refused("run", "spectrogram", "--set=samples=1023")
