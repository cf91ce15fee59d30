"""The Julia picture."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from driving import artifacts, sets

RED = (255, 0, 0, 255)
BLACK = (0, 0, 0, 255)


def paeth(left, up, corner):
    return min((left, up, corner), key=lambda near: abs(left + up - corner - near))


def read_png(path):
    """An 8-bit RGBA picture, as rows of pixels."""
    data = Path(path).read_bytes()
    width, height, depth, colour = struct.unpack(">IIBB", data[16:26])
    assert (depth, colour) == (8, 6)
    packed, at = b"", 8
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    raw, stride = zlib.decompress(packed), 4 * width + 1
    rows = [[0] * (4 * width + 4)]
    for y in range(height):
        above, row = rows[-1], [0] * 4
        for k, byte in enumerate(raw[y * stride + 1 : (y + 1) * stride]):
            left, up = row[k], above[k + 4]
            guesses = (0, left, up, (left + up) // 2)
            method = raw[y * stride]
            row.append(
                (byte + (paeth(left, up, above[k]) if method == 4 else guesses[method])) % 256
            )
        rows.append(row)
    return np.array(rows)[1:, 4:].reshape(height, width, 4)


def draw(gpugauge, device, *settings):
    """The path of each implementation's picture."""
    return [paths["output"] for paths in artifacts(gpugauge, "julia", device, *sets(*settings))]


def test_47634_pixels_are_inside_at_the_defaults(gpugauge, device):
    pictures = draw(gpugauge, device)
    assert len({picture.read_bytes() for picture in pictures}) == 1
    pixels = read_png(pictures[0])
    assert (pixels == RED).all(axis=2).sum() == 47634
    assert (pixels == BLACK).all(axis=2).sum() == 1000 * 1000 - 47634


def test_the_first_row_is_y_0_and_x_runs_along_it(gpugauge):
    """One iteration on whole numbers, which no rounding touches."""
    [picture] = draw(gpugauge, "cpu", "size=12", "scale=6", "iterations=1", "re=3", "im=10")
    y, x = np.indices((12, 12))
    z = (6 - x + 1j * (6 - y)) ** 2 + (3 + 10j)
    assert np.array_equal((read_png(picture) == RED).all(axis=2), z.real**2 + z.imag**2 <= 1000)


def test_orbits_that_overflow_are_outside(gpugauge, device):
    for picture in draw(gpugauge, device, "size=40", "scale=1e9", "re=-500", "im=0"):
        assert (read_png(picture) == BLACK).all()


@pytest.mark.parametrize("setting", ["size=1", "iterations=0", "re=501", "scale=0"])
def test_values_out_of_range_are_refused(gpugauge, setting):
    assert setting.split("=")[0] in gpugauge.refused("run", "julia", "--set", setting)
