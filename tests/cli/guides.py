"""The guides, followed step by step as an installed copy has them."""

import os
import re
import shutil
import subprocess

STEP = re.compile(r"(?:(Save|Add)[^`\n]*`([^`]+)`[^`\n]*:\n\n)?```(\w+)\n(.*?)```", re.S)
MANUAL = "share/doc/gpugauge"
AUTHOR = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}


def follow(gpugauge, prefix, guide):
    """Saves the guide's files and runs its `sh` blocks. Returns what they printed."""
    folder = gpugauge.folder / "work"
    folder.mkdir(exist_ok=True)
    path = f"{gpugauge.program.parent}:{os.environ['PATH']}"
    env = {**os.environ, **AUTHOR, "PATH": path, "PREFIX": str(prefix)}
    printed = ""
    for verb, name, language, text in STEP.findall((prefix / MANUAL / "docs" / guide).read_text()):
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


def first_kernel_and_its_gate(gpugauge, prefix):
    first = follow(gpugauge, prefix, "first-kernel.md")
    assert "wrong: norm/rows=1000,cols=500/opencl/mine" in first
    assert "norm/opencl/mine is wrong when cols is not a multiple of 4" in first
    assert "The check passed" in follow(gpugauge, prefix, "ci.md")
    assert (gpugauge.folder / "work/history.html").exists()


def choosing_a_gpu(gpugauge, prefix):
    shutil.copytree(prefix / MANUAL / "results", gpugauge.folder / "work/results")
    assert "faster than H100 in kernel time" in follow(gpugauge, prefix, "choosing.md")
    assert (gpugauge.folder / "work/cards.html").exists()


def google_benchmark_suite(gpugauge, prefix):
    assert "1 of 1 case verified" in follow(gpugauge, prefix, "google-benchmark.md")
    languages = (gpugauge.folder / "work/blur/CMakeFiles").glob("*/CMake*Compiler.cmake")
    assert [file.name for file in languages] == ["CMakeCXXCompiler.cmake"]


GUIDES = [first_kernel_and_its_gate, choosing_a_gpu, google_benchmark_suite]
