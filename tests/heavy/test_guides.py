"""The guides, followed step by step."""

import os
import re
import subprocess

from conftest import ROOT

STEP = re.compile(r"(?:(Save|Add)[^`\n]*`([^`]+)`[^`\n]*:\n\n)?```(\w+)\n(.*?)```", re.S)
AUTHOR = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}


def follow(gpugauge, guide):
    """Saves the guide's files and runs its `sh` blocks. Returns what they printed."""
    folder = gpugauge.folder / "work"
    folder.mkdir(exist_ok=True)
    env = {**os.environ, **AUTHOR, "PATH": f"{gpugauge.program.parent}:{os.environ['PATH']}"}
    printed = ""
    for verb, name, language, text in STEP.findall((ROOT / "docs" / guide).read_text()):
        if name:
            with (folder / name).open("w" if verb == "Save" else "a") as file:
                file.write(text)
        for line in text.splitlines() if language == "sh" else []:
            done = subprocess.run(
                line, shell=True, cwd=folder, env=env, capture_output=True, text=True, check=False
            )
            # A loaded machine may make one side slower.
            is_noise = "--max-slowdown" in line and "Time: 0 slower" not in done.stdout
            expected = {1} if "# exits 1" in line else {0, int(is_noise)}
            assert done.returncode in expected, f"{line}\n{done.stdout}{done.stderr}"
            printed += done.stdout
    return printed


def test_a_first_kernel_and_its_gate(gpugauge, opencl_cpu):
    first = follow(gpugauge, "first-kernel.md")
    assert "wrong: norm/rows=1000,cols=500/opencl/mine" in first
    assert "norm/opencl/mine is wrong when cols is not a multiple of 4" in first
    assert "The check passed" in follow(gpugauge, "ci.md")
    assert (gpugauge.folder / "work/history.html").exists()


def test_choosing_a_gpu(gpugauge):
    (gpugauge.folder / "work").mkdir()
    (gpugauge.folder / "work/results").symlink_to(ROOT / "results")
    assert "faster than H100 in kernel time" in follow(gpugauge, "choosing.md")
    assert (gpugauge.folder / "work/cards.html").exists()


def test_a_google_benchmark_suite(gpugauge, opencl_cpu, monkeypatch):
    prefix = gpugauge.folder / "prefix"
    subprocess.run(["cmake", "--install", gpugauge.build, "--prefix", prefix], check=True)
    monkeypatch.setenv("PREFIX", str(prefix))
    assert "1 of 1 case verified" in follow(gpugauge, "google-benchmark.md")
    languages = (gpugauge.folder / "work/blur/CMakeFiles").glob("*/CMake*Compiler.cmake")
    assert [file.name for file in languages] == ["CMakeCXXCompiler.cmake"]
