"""Sound files whose header does not tell their length, and raw samples, which have no header."""

import ctypes

import numpy as np
import pytest

MP3, FLAC = 0x230082, 0x170002
# Loud at first, so that the first frames' bit rate misleads.
SAMPLES = np.pad(np.random.default_rng(1).integers(-9000, 9000, 8000).astype("i2"), (0, 40000))


@pytest.fixture(autouse=True)
def with_sndfile(gpugauge):
    if b"reads no sound files" in (gpugauge.build / "lib/gpugauge/fft.so").read_bytes():
        pytest.skip("built without libsndfile")


def encoded(path, format):
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    info = (ctypes.c_int * 8)(0, 0, 44100, 1, format)
    file = ctypes.c_void_p(library.sf_open(bytes(path), 0x20, info))
    if not file:
        pytest.skip("libsndfile cannot write this format")
    library.sf_writef_short(file, SAMPLES.tobytes(), ctypes.c_int64(len(SAMPLES)))
    library.sf_close(file)
    return path.read_bytes()


def samples_in(gpugauge, contents):
    (gpugauge.folder / "clip").write_bytes(contents)
    listed = gpugauge("list", "spectrogram", "--input=clip", "--device=cpu").stdout
    return int(listed.partition("samples=")[2].partition(",")[0])


def test_an_mp3_with_no_xing_header_is_read_whole(gpugauge):
    whole = encoded(gpugauge.folder / "clip", MP3)
    assert samples_in(gpugauge, whole) == len(SAMPLES)
    # Without the header, the encoder's padding stays.
    found = samples_in(gpugauge, whole[whole.index(b"\xff\xfb", 4) :])
    assert len(SAMPLES) <= found < len(SAMPLES) + 3 * 1152


def test_a_flac_of_unknown_length_is_read_whole_unless_it_is_cut(gpugauge):
    whole = encoded(gpugauge.folder / "clip", FLAC)
    unknown = whole[:22] + bytes(4) + whole[26:]
    assert samples_in(gpugauge, unknown) == len(SAMPLES)
    (gpugauge.folder / "clip").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in gpugauge.refused("list", "spectrogram", "--input=clip")


@pytest.mark.parametrize("first", [-1, -1025, 3])
def test_raw_samples_are_told_how_to_be_saved(gpugauge, first):
    np.concatenate([[first, 0], SAMPLES // 2000]).astype("i2").tofile(gpugauge.folder / "iq")
    message = gpugauge.refused("list", "spectrogram", "--input=iq")
    assert "Raw samples" in message and "numpy.save" in message
