"""Our OpenCL kernels compile for AMD's cards, and keep their data in registers. Nothing runs."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD
from small_problems import own_kernels_suite
from toolchains import call, install_packages

CARDS = ["gfx942", "gfx1100"]
# Each algorithm, form and type, and the longest lines that one work-group takes.
PLANS = [
    *(f"c2c f32 4096 {n}" for n in (8, 256, 1000, 4096, 6561, 8192, 12288, 16384, 65536)),
    *(f"c2c f64 4096 {n}" for n in (512, 2048, 4096, 8192)),
    *(f"{kind} f32 4096 {n}" for kind in ("r2c", "c2r") for n in (1125, 2048, 16384, 32768)),
    *(f"c2c f32 4096 {n}" for n in (769, 1019, 4093, 10007)),
    *("r2c f32 4096 1009", "c2c f64 4096 1019", "c2c f16 4096 1024", "r2c bf16 4096 400"),
    *("r2c f32 1 96 96 96", "c2r f32 512 128 128", "c2c f64 1 108 96 60", "c2c f32 -4096 256"),
    *(
        "convolve_real f32 4096 4096",
        "convolve_complex f32 2048 8192",
        "convolve_real f32 64 65536",
    ),
    *("power f32 3000 400", "spectrogram i16 16 400 160 480000", "r2c f32 1 67108864"),
]
STRICT = ["-Wall", "-Werror", "-Wno-unused-function", "-Wno-linker-warnings"]
# Preloaded, it saves each program that is built, with its options on the first line.
RECORDER = r"""
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  static char source[1 << 22];
  char name[] = "XXXXXX.cl";
  FILE* file = fdopen(mkstemps(name, 3), "w");
  if (!file || clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, 0)) abort();
  fprintf(file, "// %s\n%s", options, source);
  fclose(file);
  __typeof__(clBuildProgram)* build = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), __func__);
  return build(program, count, devices, options, notify, data);
}
"""


@pytest.fixture(scope="module", autouse=True)
def compiler():
    install_packages("clang-19", "libclc-19")


def spills(path, card, *options):
    """The kernels that spill, or that keep an array in scratch memory."""
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={card}"]
    builtins = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/amdgcn--amdhsa.bc"]
    # As in a driver, only the kernels are visible outside the program.
    whole_program = ["-mllvm", "-amdgpu-internalize-symbols"]
    flags = [
        *target,
        "-nogpulib",
        *builtins,
        *whole_program,
        "-cl-std=CL1.2",
        "-O3",
        *options,
    ]
    assembly = call("clang-19", *flags, "-S", "-o", "-", path)
    assert ".uses_dynamic_stack: true" not in assembly, "it calls a function that libclc lacks"
    kernels = re.findall(
        r"^    \.name: +(\w+)\n    \.private_segment_fixed_size: (\d+)$", assembly, re.M
    )
    assert kernels
    return [f"{name}: {size} bytes" for name, size in kernels if size != "0"]


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("problem", PLANS)
def test_stockhams_plans(tmp_path, card, problem):
    plan = call(BUILD / "stockham/stockham-source", card, problem, tmp_path)
    assert [spills(path, card, *STRICT) for path in tmp_path.iterdir()] == [[]] * len(
        plan.split(";")
    ), plan


def test_the_other_kernels(gpugauge, opencl_cpu):
    folder = gpugauge.folder
    call(
        "cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "record.so", "-lOpenCL", input=RECORDER
    )
    env = {"LD_PRELOAD": str(folder / "record.so"), "POCL_MAX_WORK_GROUP_SIZE": "256"}
    selection = [*own_kernels_suite(gpugauge, "opencl"), "--device", opencl_cpu, "--no-timing"]
    gpugauge.run(*selection, "--impl", "naive,tuned,butterfly,matrix,clfft", env=env)
    programs = {path.read_text(): path for path in folder.glob("*.cl")}
    jobs = [
        (path, card, "-w", *text.partition("\n")[0].split()[1:])
        for text, path in programs.items()
        if "-cl-std=CL1.2" in text.partition("\n")[0]  # clFFT's own have no options
        for card in CARDS
    ]
    assert len(jobs) > 20
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda job: (job[1], spills(*job)), jobs)
    assert [each for each in found if each[1]] == []


@pytest.mark.parametrize("card", CARDS)
def test_a_spill_is_noticed(tmp_path, card):
    (tmp_path / "greedy.cl").write_text("""
        kernel void greedy(volatile global float* x) {
          float held[600];
          _Pragma("unroll") for (int i = 0; i < 600; ++i) held[i] = x[get_global_id(0)];
          _Pragma("unroll") for (int i = 0; i < 600; ++i) x[get_global_id(0)] = held[i];
        }""")
    assert len(spills(tmp_path / "greedy.cl", card)) == 1
