"""The manual against the program and the tree."""

import re
import subprocess
import sys

import pytest
from conftest import PROGRAM, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def doc_tables(*args):
    command = [sys.executable, ROOT / "scripts/doc_tables.py", "--gpugauge", PROGRAM, *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_tables_are_what_gpugauge_prints():
    done = doc_tables("--check")
    assert done.returncode == 0, done.stderr


def test_an_edited_figure_is_noticed_and_put_right(tmp_path):
    page = tmp_path / "README.md"
    original = (ROOT / "README.md").read_text()
    page.write_text(original.replace("1.00×", "0.99×", 1))
    assert "out of date" in doc_tables("--check", page).stderr
    assert doc_tables(page).returncode == 0
    assert page.read_text() == original


def test_the_readmes_bench_file_is_the_example():
    (shown,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    example = (ROOT / "examples/python/row_sums.py").read_text()
    assert shown.split() == example.split('"""')[2].split()


def anchors_of(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists()
        if page.parent != ROOT:
            installed = ("docs", "examples", "results")
            assert target.resolve().relative_to(ROOT).parts[0] in installed
        assert not anchor or anchor in anchors_of(target)


def test_every_command_and_flag_is_in_the_manual(gpugauge):
    manual = "".join(page.read_text() for page in PAGES)
    commands = set(re.findall(r"^  gpugauge (\w+)", gpugauge("--help").stdout, re.M))
    assert {"run", "versus", "outliers"} < commands
    for command in commands:
        assert f"| `{command} " in (ROOT / "docs/command-line.md").read_text()
        for flag in re.findall(r"--[a-z][-a-z]+", gpugauge(command, "--help").stdout):
            assert flag in manual


def test_the_readmes_headline_figures_are_those_of_the_results():
    headlines = (ROOT / "README.md").read_text().split("## Headline figures")[1].split("\n## ")[0]
    results = (ROOT / "docs/results.md").read_text()
    stated = [float(each) for each in re.findall(r"(\d+\.\d+)×", results)]
    for figure in re.findall(r"(\d+\.\d+)×", headlines):
        half_a_digit = 0.501 * 10 ** -len(figure.partition(".")[2])
        assert any(abs(each - float(figure)) <= half_a_digit for each in stated), figure
    assert re.search(r"the default limit fails .* faulty one", headlines)[0] in results


def test_the_readmes_search_finds_what_it_shows(gpugauge, opencl_cpu):
    shown = re.search(r"\$ gpugauge (fuzz .*)\n(.*\n.*\n)", (ROOT / "README.md").read_text())
    (gpugauge.folder / "examples").symlink_to(ROOT / "examples")
    # It stops once it has the rule, for which a busy machine needs more than the default time.
    said = gpugauge(*shown[1].split(), "--seconds=300", "--device", opencl_cpu, expect=1).stdout
    assert said.replace(f" --device {opencl_cpu}", "").startswith(shown[2])
