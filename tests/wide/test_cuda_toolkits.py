"""Every CUDA module compiles, without a warning, with conda-forge's toolkits from 12.0 to 13.2."""

import json

import pytest
from toolchains import WIDE, build, configure, environment

COMPILER = ["cuda-nvcc-impl", "cuda-nvcc-tools", "cuda-cudart-static"]
LIBRARIES = ["cuda-driver-dev", "cuda-nvrtc-dev", "libcufft-dev", "libcublas-dev"]
# For each toolkit, its packages and the architectures that have code of their own in it.
TOOLKITS = {
    "12.0": (COMPILER, "60;90"),  # the oldest, and Pascal
    "12.1": (COMPILER + LIBRARIES, "80"),  # old libraries
    "12.4": (COMPILER, "80"),  # CUB with 128-bit keys
    "12.6": (COMPILER + LIBRARIES, "86"),  # cuFFT's first link-time callbacks
    "13.2": (COMPILER + LIBRARIES, "120"),
}


def switches_for(version):
    packages, _ = TOOLKITS[version]
    toolkit = environment(f"cuda-{version}", f"cuda-version={version}", *packages)
    # NVTX is only headers, so one release serves every toolkit.
    nvtx = environment("nvtx", "cuda-nvtx-dev=12.4") / "targets/x86_64-linux/include"
    libraries = "ON" if packages != COMPILER else "OFF"
    return [
        f"-DCMAKE_CUDA_COMPILER={toolkit}/bin/nvcc",
        f"-DCMAKE_CUDA_FLAGS=-isystem {nvtx}",
        *(f"-DGPUGAUGE_{name}={libraries}" for name in ("CUFFT", "CUBLAS", "NVRTC")),
    ]


def cuda_modules(folder):
    listed = json.loads((folder / "lib/gpugauge/modules.json").read_text())
    return {each["what"]: each for each in listed if each["what"].startswith("cuda")}


@pytest.mark.parametrize("version", TOOLKITS)
def test_the_cuda_modules_build(version):
    folder = WIDE / f"build-cuda-{version}"
    architectures = f"-DCMAKE_CUDA_ARCHITECTURES={TOOLKITS[version][1]}"
    configure(folder, *switches_for(version), architectures, "-DGPUGAUGE_CUDA=ON")
    built = [name for name, module in cuda_modules(folder).items() if "file" in module]
    assert ("cuda/cufft-fused" in built) == (version >= "12.6")
    build(folder, *("module-" + name.replace("/", "-") for name in built))


@pytest.mark.parametrize(
    ("version", "cards", "chosen"),
    [
        ("12.0", "", "60;70;75;80;86;90"),
        ("13.2", "", "75;80;86;90;100;120"),
        ("13.2", "8.9 8.0 8.0", "89;80"),
        ("12.0", "12.0", "90"),
        ("13.2", "6.1", "75"),
    ],
)
def test_the_architectures_follow_the_cards_and_the_toolkit(
    tmp_path, monkeypatch, version, cards, chosen
):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '%s\\n' {cards}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert f"CUDA architectures {chosen}\n" in configure(tmp_path / "build", *switches_for(version))


def test_a_toolkit_that_rejects_the_compiler_costs_only_cuda(tmp_path):
    # As if g++ were version 99, which the toolkit's own header refuses.
    too_new = "-DCMAKE_CUDA_FLAGS=-U__GNUC__ -D__GNUC__=99"
    configure(tmp_path, *switches_for("12.0"), too_new)
    (module,) = cuda_modules(tmp_path).values()
    assert "unsupported GNU version" in module["why"]
