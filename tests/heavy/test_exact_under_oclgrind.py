"""The exact workloads' OpenCL kernels make no bad access and have no race.

Oclgrind reports no cache, so scatters go through bins here even at these sizes.
"""

import json
import shutil
import subprocess

import pytest

SELECTIONS = [
    "julia --set size=33 --set iterations=43",
    "hash-compare --set n=257",
    "hash-compare --input records.txt",
    "hash-sort --set n=1,4500 --set duplicates=0.3,1",
    "hash-tree --set n=1,259 --set duplicates=0.3,1",
    "copy --set n=1031 --set op=gather_if,scatter_if,copy_n,swap_ranges --set type=u32,u64",
    "copy --set n=9001 --set op=scatter,scatter_if --set type=u32,u64 --set map=random,strided",
    "settle --set n=515",
]


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
@pytest.mark.parametrize("selection", SELECTIONS)
def test_clean_under_oclgrind(gpugauge, selection):
    (gpugauge.folder / "records.txt").write_text("\n".join("x" * n for n in range(53, 122)))
    checker = ["oclgrind", "--data-races", "--uniform-writes", "--check-api", "--log", "log.txt"]
    options = ["--device", "opencl", "--in-process", "--no-timing", "--out", "report.json"]
    command = [*checker, gpugauge.program, "run", *selection.split(), *options]
    subprocess.run(command, cwd=gpugauge.folder, check=True)
    report = json.loads((gpugauge.folder / "report.json").read_text())
    assert "Oclgrind" in report["devices"][0]["name"]
    assert {result["status"] for result in report["results"]} == {"pass"}
    assert (gpugauge.folder / "log.txt").read_text() == ""
