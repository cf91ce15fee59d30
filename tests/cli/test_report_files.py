"""Reports as users save, edit and damage them, and text in them that is meant to be markup."""

import csv
import io
import json
import xml.etree.ElementTree as ET

import pytest
from made_up import report, result, save

CLEAN = report([result(1), result(2, status="wrong")])
TEXT = json.dumps(CLEAN, indent=1)
READERS = [["show"], ["check"], ["diff", "clean.json"]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        json.dumps(CLEAN, sort_keys=True, separators=(",", ":")),
        TEXT.replace("1000000000", "1e9"),
        TEXT.replace('"status"', '"from the future": [{}], "status"'),
    ],
    ids=["bom", "crlf", "sorted", "exponents", "unknown-keys"],
)
def test_a_resaved_report_reads_the_same(gpugauge, text):
    commands = [["show", "r.json"], ["diff", "r.json", "r.json", "--format", "json"]]
    save(gpugauge, "r.json", CLEAN)
    expected = [gpugauge(*command).stdout for command in commands]
    (gpugauge.folder / "r.json").write_bytes(text.encode())
    assert [gpugauge(*command).stdout for command in commands] == expected


DAMAGE = {
    "cut": (TEXT[:700], "was it cut off?"),
    "empty": ("", "the file is empty"),
    "comma": ('{\n "a": 1,\n}', "line 3, column 1: not valid JSON: remove the comma"),
    "other": ('{"name": "a package"}', "top level: this is not a gpugauge"),
    "list": ("[1]", "top level: this is not a gpugauge"),
    "suite": ('{"format": "gpugauge-suite"}', "found the text 'gpugauge-suite'"),
    "later": (TEXT.replace('"version": 1', '"version": 2'), "version: version 2 is later"),
    "type": (TEXT.replace("true", '"yes"'), "complete: expected true or false, found the text"),
    "sample": (
        TEXT.replace("0.000999,\n      0.000999,", '0.000999,\n      "1",'),
        "results[0].time.rounds[2][1]: expected a number",
    ),
    "negative": (TEXT.replace('"seed": 1', '"seed": -1'), "settings.seed: expected a whole number"),
    "status": (TEXT.replace('"pass"', '"passed"'), "results[0].status: unknown value 'passed'"),
    "missing": (TEXT.replace('"case"', '"name"'), "results[0]: 'case' is missing"),
    "twice": (TEXT.replace('"impl"', '"status"'), "results[0]: the key 'status' is there twice"),
    "nan": (TEXT.replace("2e-07", "NaN"), "not valid JSON"),
    "overflow": (TEXT.replace("2e-07", "1e999"), "overflow"),
    "deep": ("[" * 1_000_000, "nested deeper than the limit of 64"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_report_is_refused_with_its_name_the_place_and_the_cause(gpugauge, kind):
    text, cause = DAMAGE[kind]
    save(gpugauge, "clean.json", CLEAN)
    (gpugauge.folder / "bad.json").write_text(text)
    for reader in READERS:
        message = gpugauge.refused(*reader, "bad.json")
        assert message.startswith("gpugauge: bad.json: ")
        assert cause in message


def test_a_depth_of_64_is_the_most(gpugauge):
    for depth, status in [(64, 0), (65, 2)]:
        extra = json.loads("[" * (depth - 1) + "]" * (depth - 1))
        gpugauge("show", save(gpugauge, "r.json", {**CLEAN, "extra": extra}), expect=status)


def test_a_huge_or_absent_file_is_refused(gpugauge):
    save(gpugauge, "clean.json", CLEAN)
    with (gpugauge.folder / "huge.json").open("wb") as sparse:
        sparse.truncate(2**28 + 1)
    for reader in READERS:
        assert "256 MiB" in gpugauge.refused(*reader, "huge.json")
        assert "absent.json: No such file" in gpugauge.refused(*reader, "absent.json")


@pytest.mark.parametrize("reader", [["show", "r"], ["diff", "r", "r"]])
def test_filter_keeps_the_cases_that_match(gpugauge, reader):
    save(gpugauge, "r", [result(n, impl=impl) for n in (1, 2) for impl in ("lib", "old")])
    text = gpugauge(*reader, "--filter", "n=[23]/").stdout
    assert "fft/n=2" in text and "fft/n=1" not in text
    refusal = gpugauge.refused(*reader, "--filter", "cuda:0")
    assert "no case of r matches --filter cuda:0; a name looks like fft/n=1/cuda/lib" in refusal
    assert "not a regular expression" in gpugauge.refused(*reader, "--filter", "(")
    save(gpugauge, "r", [result("1" * 10**6)])
    assert "over the limit of 4096 bytes" in gpugauge.refused(*reader, "--filter", "n=.*x")


MARKUP = '=1+1,"x" |<b>&[a](https://example.com) @all `c` *d*\x1b[2J\n\uffff'


@pytest.fixture
def marked_up(gpugauge):
    """A baseline, and a report that has MARKUP wherever a report has free text."""
    cases = [result(1, impl=MARKUP), result(2, status="wrong", message=MARKUP)]
    base = save(gpugauge, "a.json", [cases[0], result(2)])
    return base, save(gpugauge, "b.json", cases, label=MARKUP)


def outputs(gpugauge, files, style):
    commands = [["show", files[1]], ["diff", *files]]
    return [gpugauge(*command, "--format", style).stdout for command in commands]


def test_text_stays_text_in_a_terminal(gpugauge, marked_up):
    check = gpugauge("check", marked_up[1], expect=1).stdout
    for text in [*outputs(gpugauge, marked_up, "table"), check]:
        assert "\x1b" not in text
        assert r"*d*\x1b[2J\n" in text


def test_text_stays_text_in_markdown(gpugauge, marked_up):
    for text in outputs(gpugauge, marked_up, "markdown"):
        assert r"\|&lt;b&gt;&amp;\[a\](https\://example.com) @&#8288;all \`c\` \*d\*" in text
        assert "<b>" not in text


@pytest.mark.parametrize("style", ["table", "markdown"])
def test_a_rivals_name_stays_text(gpugauge, style):
    name = save(gpugauge, "r", [result(), result(impl=MARKUP)])
    text = gpugauge("versus", name, "lib", "--format", style).stdout
    assert "\x1b" not in text
    assert text.count("<b>" if style == "table" else "&lt;b&gt;") == 2


def test_a_line_of_markdown_does_not_start_a_list_of_its_own(gpugauge):
    lacking = [{"what": start, "why": "2.5"} for start in ("1. a", "2) b", "- c")]
    text = gpugauge("show", save(gpugauge, "r", [], unavailable=lacking), "--format", "markdown")
    assert "- 1\\. a: 2.5\n- 2\\) b: 2.5\n- \\- c: 2.5\n" in text.stdout


def test_text_stays_text_in_csv(gpugauge, marked_up):
    for text in outputs(gpugauge, marked_up, "csv"):
        header, *rows = csv.reader(io.StringIO(text))
        assert [len(row) for row in rows] == [len(header)] * 2
        assert rows[0][header.index("label")].startswith('\'=1+1,"x" |')
        assert not any(cell.startswith("=") for row in rows for cell in row)


def test_text_stays_text_in_xml(gpugauge, marked_up):
    gpugauge("check", marked_up[1], "--junit", "gate.xml", "--require", "\udcff", expect=1)
    suite = ET.parse(gpugauge.folder / "gate.xml").find("testsuite")
    assert suite.get("name").startswith(MARKUP.split("\x1b")[0])
