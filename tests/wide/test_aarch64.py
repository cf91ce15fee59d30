"""The CPU backend, cross-compiled for aarch64 with Debian's packages and run under QEMU."""

import os
import shutil

import pytest
from toolchains import WIDE, build, call, configure, install_packages

LIBRARIES = ["libfftw3-dev", "libfftw3-single3", "libfftw3-double3", "libfftw3-long3"]
LIBRARIES += ["libfmt-dev", "libssl-dev", "libssl3", "libpng-dev", "libpng16-16"]
LIBRARIES += ["zlib1g-dev", "zlib1g"]
SYSROOT = WIDE / "arm64"
FOLDER = WIDE / "build-aarch64"
# As on a Grace.
CPUINFO = "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"


def unpack_libraries():
    """With package lists of its own, so that the machine gains no second architecture."""
    (SYSROOT / "lists/partial").mkdir(parents=True, exist_ok=True)
    apt = ["apt-get", "-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64"]
    apt += [f"-oDir::State::Lists={SYSROOT}/lists", f"-oDir::Cache={SYSROOT}"]
    call(*apt, "update")
    call(*apt, "download", "libfmt9", *LIBRARIES, cwd=SYSROOT)
    for package in SYSROOT.glob("*.deb"):
        call("dpkg", "--extract", package, SYSROOT)
    (SYSROOT / "unpacked").touch()


@pytest.fixture(scope="module")
def program():
    install_packages("g++-aarch64-linux-gnu", "qemu-user")
    if not (SYSROOT / "unpacked").exists():
        unpack_libraries()
    configure(
        FOLDER,
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
        "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++",
        f"-DCMAKE_PREFIX_PATH={SYSROOT}/usr",
        f"-DCMAKE_CXX_FLAGS=-isystem {SYSROOT}/usr/include/aarch64-linux-gnu",
        *(f"-DGPUGAUGE_{name}=OFF" for name in ("CUDA", "SNDFILE")),
    )
    build(FOLDER, "gpugauge")
    return FOLDER / "bin/gpugauge"


@pytest.fixture
def emulated(gpugauge, program):
    """`gpugauge` under QEMU, which looks for every file in the folder root/ first."""
    root = shutil.copytree("/usr/aarch64-linux-gnu/lib", gpugauge.folder / "root/lib").parent
    libraries = f"{SYSROOT}/usr/lib/aarch64-linux-gnu:{SYSROOT}/lib/aarch64-linux-gnu"
    gpugauge.program = gpugauge.folder / "emulated"
    gpugauge.program.write_text(
        f'#!/bin/sh\nexec qemu-aarch64 -L {root} -E LD_LIBRARY_PATH={libraries} {program} "$@"\n'
    )
    gpugauge.program.chmod(0o755)
    return gpugauge


def run(emulated, *selection, files=None, expect=0):
    """QEMU cannot start a worker without the kernel's help, so the cases run in one process."""
    for name, text in (files or {}).items():
        path = emulated.folder / "root" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return emulated.run(*selection, "--device", "cpu", "--in-process", expect=expect)


@pytest.mark.parametrize("suite", ["accuracy", "pipeline-accuracy"])
def test_the_cpu_cases_pass(emulated, suite):
    # Emulated long doubles would take hours over the longest transforms.
    results = run(emulated, "--suite", suite, "--filter", r"^(?!.*[/,](n|size)=(\d{6}|\d+x\d{3}))")[
        "results"
    ]
    assert {each["status"] for each in results} - {"unsupported"} == {"pass"}


def test_inputs_are_the_same_bytes_as_on_this_machine(emulated):
    selection = ["fft", "--set=n=105", "--set=kind=c2r", "--set=signal=tone", "--no-timing"]
    (there,) = run(emulated, *selection, "--artifacts", "there")["results"]
    del emulated.program
    (here,) = run(emulated, *selection, "--artifacts", "here")["results"]
    inputs = {(emulated.folder / each["artifacts"]["input"]).read_bytes() for each in (there, here)}
    assert len(inputs) == 1


def test_the_processor_has_a_name(emulated):
    report = run(emulated, "settle", "--set=n=5", "--no-timing", files={"proc/cpuinfo": CPUINFO})
    assert report["devices"][0]["name"] == "Arm Neoverse V2"


def test_a_limit_of_control_groups_version_1_counts(emulated):
    files = {"proc/self/cgroup": "4:memory:/slurm/job\n"}
    files["sys/fs/cgroup/memory/slurm/memory.limit_in_bytes"] = "1048576\n"
    (result,) = run(emulated, "settle", "--no-timing", files=files, expect=2)["results"]
    assert result["status"] == "skipped"
    assert result["message"].endswith("of host memory, which has 1048576")


def test_the_caches_are_those_that_the_kernel_lists(emulated):
    source = emulated.folder / "caches.cpp"
    source.write_text(
        '#include <cstdio>\n#include "cpu/processor.hpp"\n'
        'int main() { std::printf("%lu", gpugauge::cpu::processor_cache_bytes(1) >> 20); }\n'
    )
    probe = emulated.folder / "caches"
    call(
        "aarch64-linux-gnu-g++", "-std=c++20", "-I", emulated.root / "backends", source, "-o", probe
    )
    for core in range(os.cpu_count()):
        for index, size in enumerate(["64K", "1024K", "116736K", ""]):
            cache = emulated.folder / f"root/sys/devices/system/cpu/cpu{core}/cache/index{index}"
            cache.mkdir(parents=True)
            (cache / "level").write_text(f"{index + 1}\n" if size else "")
            (cache / "size").write_text(size)
            (cache / "shared_cpu_list").write_text("0-71" if index == 2 else str(core))
    assert int(call("qemu-aarch64", "-L", emulated.folder / "root", probe)) == 114 + os.cpu_count()
