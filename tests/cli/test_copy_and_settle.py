"""The references of `copy` and `settle`, held against NumPy through their artifacts."""

import numpy as np
import pytest
from driving import artifacts, sets, statuses

N = 10007
BET = np.dtype(
    [("user_id", "i4"), ("credit", "f8"), ("odds", "f8"), ("win_loss", "f8"), ("is_win", "i4")],
    align=True,
)


def arrays(gpugauge, workload, device, element, **settings):
    """For each implementation, its artifacts."""
    options = sets(*(f"{key}={value}" for key, value in settings.items()))
    return [
        {
            name: np.fromfile(path, "u4" if name in ("map", "stencil") else element)
            for name, path in paths.items()
        }
        for paths in artifacts(gpugauge, workload, device, *options)
    ]


@pytest.mark.parametrize("op", ["gather_if", "scatter_if"])
@pytest.mark.parametrize("predicate", ["nonzero", "even"])
def test_a_stencil_selects_a_random_half(gpugauge, op, predicate):
    [files] = arrays(gpugauge, "copy", "cpu", "u8", op=op, n=N, type="u64", predicate=predicate)
    values, output, mapped, stencil = (files[key] for key in ("input", "output", "map", "stencil"))
    moved = output == values[mapped] if op == "gather_if" else output[mapped] == values
    assert np.array_equal(moved, stencil != 0 if predicate == "nonzero" else stencil % 2 == 0)
    assert moved.mean() == pytest.approx(0.5, abs=0.03)


def test_the_maps(gpugauge):
    def map_of(kind, n):
        return arrays(gpugauge, "copy", "cpu", "u4", n=n, map=kind)[0]["map"].astype(int)

    assert list(map_of("strided", 7)) == [0, 2, 4, 6, 1, 3, 5]
    assert list(map_of("identity", 3)) == [0, 1, 2]
    shuffled = map_of("random", N)
    assert np.array_equal(np.sort(shuffled), np.arange(N))
    assert np.abs(np.diff(shuffled)).mean() == pytest.approx(N / 3, rel=0.03)


def test_the_n_forms_copy_the_larger_half(gpugauge):
    for files in arrays(gpugauge, "copy", "cpu", "u4", op="copy_n,uninitialized_copy_n", n=5):
        assert list(files["input"] == files["output"]) == [True, True, True, False, False]


def test_a_map_past_32_bits_is_refused(gpugauge):
    assert "32-bit map" in gpugauge.refused("run", "copy", "--set", "n=2^32")


def test_winners_are_paid_and_the_rest_are_cleared(gpugauge, device):
    for files in arrays(gpugauge, "settle", device, BET, n=N, winners=0.3):
        bets = files["input"]
        won = bets["is_win"] != 0
        expected = np.zeros(N, BET)
        expected["user_id"][won] = bets["user_id"][won]
        expected["win_loss"][won] = (bets["odds"] * bets["credit"])[won]
        assert np.array_equal(files["output"], expected)
        assert won.mean() == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize(
    "selection",
    [
        "settle --set n=1e13",
        "copy --set op=copy --set n=2^45",
        "julia --set size=2^24",
        "hash-compare --set n=1e13",
    ],
)
def test_a_problem_that_cannot_fit_is_skipped(gpugauge, selection):
    [result] = gpugauge.run(*selection.split(), "--device", "cpu", expect=2)["results"]
    assert result["status"] == "skipped"
    assert "bytes" in result["message"]


@pytest.mark.gpu
def test_offsets_past_4_gib(gpugauge, cuda_gpu):
    large = ["copy", *sets("op=copy", "n=2^30+1"), "--device", cuda_gpu, "--impl", "tuned"]
    assert statuses(gpugauge.run(*large, "--no-timing")) == ["pass"]
