"""Drives the page of `gpugauge html` in headless Chromium."""

import json
import shutil
import struct
import zlib

import pytest
from browser import chromium
from made_up import result, save

MARKUP = '</script><!--<img src=x onerror="document.title=1"><script>document.title=1</script>'
SPEEDS = {("cuda:0", "ours"): 1, ("cuda:0", "lib"): 2, ("cpu", "lib"): 50}


def png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 3, 1, 8, 0, 0, 0, 0)
    parts = [header, b"IDAT" + zlib.compress(b"\0\1\2\3"), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


def sweep(scale=1.0):
    cases = [
        result(n, scale=scale * n * speed, on=on, impl=impl)
        for n in (8, 2, 16)
        for (on, impl), speed in SPEEDS.items()
    ]
    for case in cases:
        case["time"].update(upload_s=0.03, download_s=0.02)
    return cases


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with chromium(program, tmp_path_factory.mktemp("profile")) as driven:
        yield driven


@pytest.fixture
def page(gpugauge, browser):
    """Opens the page of some reports, and requires that it raised nothing and fetched nothing."""

    def open_page(*reports, **view):
        gpugauge("html", *reports, "--out", "page.html")
        browser.open(gpugauge.folder / "page.html", **view)
        return browser

    yield open_page
    assert browser.complaints() == []
    urls = [it["request"]["url"] for it in browser.seen("Network.requestWillBeSent")]
    assert all(url.startswith("data:") or url.endswith("/page.html") for url in urls)


def texts(page, selector):
    return page(f"[...document.querySelectorAll({selector!r})].map(it => it.textContent)")


def datasets(page, section):
    """For each chart in a section: the label, data and colour of each of its series."""
    return page(
        f"[...document.querySelectorAll('{section} canvas')].map(it => Chart.getChart(it).data"
        ".datasets.map(set => [set.label, set.data.map(it => it?.x ?? it), set.backgroundColor]))"
    )


def enter(page, selector, value, event):
    node = f"document.querySelector({selector!r})"
    page(f"{node}.value = {value!r}; {node}.dispatchEvent(new Event({event!r}))")


def test_it_opens_with_failures_then_the_fastest(gpugauge, page):
    cheat = result(8, impl="cheat", status="wrong", message="bin 3 is off")
    shown = page(save(gpugauge, "r", [*sweep(), cheat], complete=False))
    assert texts(shown, "h2")[:2] == ["1 case failed, and 9 passed", "Fastest"]
    assert "bin 3 is off" in texts(shown, "#verdict li")[0]
    assert "incomplete" in texts(shown, "#verdict")[0]
    assert texts(shown, "#fastest tbody tr:first-child td") == [
        "ours 8.00 mslib 2.00×",
        "lib 400 ms",
    ]


def test_the_charts_hold_the_figures_and_one_colour_an_implementation(gpugauge, page):
    shown = page(save(gpugauge, "a", sweep()), save(gpugauge, "b", sweep(1.5)))
    (_, bandwidths, ours), (_, _, lib), (_, on_b, _), _ = datasets(shown, "#sweeps")[0]
    assert on_b == pytest.approx([value / 1.5 for value in bandwidths])
    assert bandwidths == pytest.approx([500, 125, 62.5])
    assert ours != lib
    enter(shown, "[aria-label=Measure]", "time", "change")
    assert datasets(shown, "#sweeps")[0][0][1] == pytest.approx([0.002, 0.008, 0.016])

    shown("document.querySelectorAll('#fastest .link')[1].click()")
    errors, (ceilings,), transfers = datasets(shown, "#problem")
    assert errors[0][1] == pytest.approx([0.002])
    assert (ceilings[1][:2], ceilings[2][:2]) == (pytest.approx([0.25, 0.125]), [ours, lib])
    assert [part[1][0] for part in transfers] == pytest.approx([0.03, 0.002, 0.02])

    (ratios,) = datasets(shown, "#ratios")
    assert [value for series in ratios for value in series[1]] == pytest.approx([1.5] * 6)
    assert texts(shown, "#ratios dd")[:2] == ["6 slower", "3 slower"]
    for label, _, colour in [*errors, *ratios]:
        assert colour == {"ours": ours, "lib": lib}[label]


def test_long_labels_are_cut_to_what_tells_them_apart(gpugauge, page):
    labels = ["Vendor A100 80GB HBM", "Vendor B200"]
    shown = page(*(save(gpugauge, label, [result()], label=label) for label in labels))
    assert texts(shown, "#fastest thead th")[1:] == ["A100Model G", "B200Model G"]


@pytest.mark.parametrize("width", [1280, 360])
def test_diffs_answer_is_on_the_first_screen(gpugauge, page, width):
    files = []
    for card in ("h100", "h200"):
        whole = json.loads((gpugauge.root / f"results/{card}-cards.json").read_text())
        for is_gemm in (True, False):
            part = [each for each in whole["results"] if (each["workload"] == "gemm") == is_gemm]
            files.append(gpugauge.folder / f"{card}-{is_gemm}.json")
            files[-1].write_text(json.dumps({**whole, "results": part}))
    shown = page(*files, width=width)
    assert texts(shown, "h2")[0] == gpugauge("diff", *files).stdout.splitlines()[0]
    assert shown("document.querySelector('.answer .overall').getBoundingClientRect().bottom") < 600
    assert shown("document.documentElement.scrollWidth") <= width
    assert shown("data.reports.length") == 2
    assert "missing" not in texts(shown, "main")[0]


def test_joined_reports_keep_their_own_counts_of_rounds(gpugauge, page):
    brief = save(gpugauge, "brief", [result(2, rounds=[1.0])], settings={"rounds": 1})
    shown = page(save(gpugauge, "full", [result(1)]), brief)
    assert "1 to 3 rounds" in texts(shown, "body")[0]
    assert shown("document.querySelector('#cases tbody').textContent.split('±').length - 1") == 1


def test_a_colour_follows_from_the_name_alone(gpugauge, page):
    def colours(cases):
        shown = page(save(gpugauge, "r", cases))
        return {label: colour for label, _, colour in datasets(shown, "#sweeps")[0]}

    swapped = [result(n, scale=k, impl=it) for n in (2, 4) for k, it in ((1, "lib"), (2, "ours"))]
    assert colours(sweep()) == colours(swapped)


def test_lines_keep_the_primes_apart(gpugauge, page):
    shown = page(save(gpugauge, "r", [result(n) for n in (1000, 1009, 2048, 4093, 8192)]))
    labels = shown("Chart.getChart(document.querySelector('#sweeps canvas')).data.labels")
    assert labels == ["1000", "2048", "8192", "", "1009", "4093"]


def test_the_roofline_has_the_best_of_each_problem_under_its_roof(gpugauge, page):
    shown = page(save(gpugauge, "r", sweep()))
    marks, roof = shown(
        "Chart.getChart(document.querySelector('#ceilings canvas')).data.datasets"
        ".map(set => set.data.map(it => [it.x, it.y]))"
    )
    assert sorted(y for _, y in marks) == pytest.approx([1e12 / 16, 1e12 / 8, 1e12 / 2])
    assert roof[1] == pytest.approx([25, 5e13])


def test_a_filter_keeps_some_cases(gpugauge, page):
    name = save(gpugauge, "r", sweep())
    assert "All 3 cases" in texts(page(name, "--filter", "/ours$"), "h2")[0]
    assert "no case" in gpugauge.refused("html", name, "--filter", "zzz", "--out", "page.html")


def test_the_table_filters_and_sorts(gpugauge, page):
    shown = page(save(gpugauge, "r", sweep()))
    enter(shown, "#cases input", "CUDA lib", "input")
    times = "#cases tbody td:nth-child(4)"
    assert texts(shown, times) == ["16.0 ms", "4.00 ms", "32.0 ms"]
    for expected in (["4.00 ms", "16.0 ms", "32.0 ms"], ["32.0 ms", "16.0 ms", "4.00 ms"]):
        shown("document.querySelector('#cases th:nth-child(4) button').click()")
        assert texts(shown, times) == expected


def test_labels_and_messages_stay_text(gpugauge, page):
    cases = [result(impl=MARKUP, workload="__proto__"), result(2, status="error", message=MARKUP)]
    name = save(gpugauge, "r", cases, label=MARKUP)
    shown = page(name, save(gpugauge, "other", cases))
    assert shown("document.title") == f"{MARKUP} · made up · gpugauge"
    assert shown("document.querySelectorAll('img, main script').length") == 0
    assert MARKUP in texts(shown, "#verdict li")[0]


def test_it_fits_a_phone_and_follows_the_dark(gpugauge, page):
    shown = page(
        save(gpugauge, "a", sweep(), label="x" * 99), save(gpugauge, "b", sweep()), width=360
    )
    assert shown("document.documentElement.scrollWidth") <= 360
    colours = "[getComputedStyle(document.body).backgroundColor, Chart.defaults.color]"
    light = shown(colours)
    shown.set_scheme("dark")
    shown("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert all(now != before for now, before in zip(shown(colours), light, strict=True))


@pytest.mark.parametrize("path", ["run/out/a.png", "out/a.png", "gone/b.png"])
def test_a_picture_is_found_from_here_or_beside_the_report(gpugauge, page, path):
    (gpugauge.folder / "run/out").mkdir(parents=True)
    for name in ("run/out/a.png", "run/b.png"):
        (gpugauge.folder / name).write_bytes(png())
    cases = [result(impl=impl, artifacts={"output": path}) for impl in ("ours", "lib")]
    shown = page(save(gpugauge, "run/r", cases))
    assert shown("[...document.images].map(it => it.naturalWidth)") == [3]


def test_a_file_that_is_no_picture_stays_out(gpugauge):
    (gpugauge.folder / "a.png").write_text("private")
    name = save(gpugauge, "r", [result(artifacts={"output": "a.png"})])
    assert "a.png is not a PNG" in gpugauge("html", name, "--out", "page.html").stderr
    assert '"pictures":[]' in (gpugauge.folder / "page.html").read_text()


@pytest.mark.parametrize(
    ("cases", "headline"),
    [
        ([], "No case was verified"),
        ([result(status="crash")], "1 case failed"),
        ([result(rounds=None)], "matched the reference"),
        ([result(error=0)], "matched the reference"),
        ([result(n, impl=f"i{k}") for n in range(500) for k in range(4)], "All 2,000 cases"),
    ],
    ids=["empty", "failed", "untimed", "no-error", "large"],
)
def test_unusual_reports(gpugauge, page, cases, headline):
    name = save(gpugauge, "r", cases)
    assert headline in texts(page(name), "h2")[0]


def test_a_real_report(gpugauge, page):
    gpugauge.run("fft", "--device", "cpu", "--set", "n=8,16", "--set", "batch=2", "--rounds", "1")
    shown = page("report.json", "report.json")
    assert texts(shown, "#fastest .impl") == ["fftw"] * 4
    assert shown("document.querySelectorAll('canvas').length") == 6
