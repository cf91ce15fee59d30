"""The installed program, the Debian package, and the example plug-ins built against them."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

BRIEF = ("--rounds", "1", "--cache", "warm")
SMALL_FFT = ("fft", "--set", "kind=c2c", "--set", "batch=5", *BRIEF)


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def statuses(report):
    return {(result["impl"], result["status"]) for result in report["results"]}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def installed(gpugauge, prefix):
    gpugauge.program = prefix / "bin/gpugauge"
    return gpugauge


def build_plugin(prefix, source, build, *options):
    call("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *options)
    call("cmake", "--build", build)
    (module,) = build.glob("*.so")
    return module


@pytest.fixture(scope="module", params=["today's", "released"])
def examples(request, prefix, tmp_path_factory):
    """The examples as installed, and as the first release had them."""
    sources = prefix / "share/doc/gpugauge/examples"
    if request.param == "released":
        sources = ROOT / "tests/released/plugins"
    return {
        name: build_plugin(prefix, sources / name, tmp_path_factory.mktemp(name))
        for name in ("my-fft", "saxpy")
    }


def test_a_moved_installation_runs_on_each_device(installed, device):
    report = installed.run(
        *SMALL_FFT, "--set", "n=16", "--impl", "fftw,butterfly", "--device", device
    )
    assert [result["status"] for result in report["results"]] == ["pass"]


def test_it_loads_its_own_modules(gpugauge, prefix, tmp_path):
    copy = shutil.copytree(prefix, tmp_path / "copy")
    (copy / "lib/gpugauge/cpu-fftw.so").unlink()
    gpugauge.program = copy / "bin/gpugauge"
    unavailable = json.loads(gpugauge("devices", "--json").stdout)["unavailable"]
    assert any(str(copy / "lib/gpugauge/cpu-fftw.so") in each["why"] for each in unavailable)


def test_the_cmake_package_names_neither_the_source_nor_the_build(prefix):
    text = "".join(path.read_text() for path in (prefix / "lib/cmake/gpugauge").iterdir())
    assert "gpugauge_add_module" in text
    assert f"{ROOT}/" not in text and f"{BUILD}/" not in text


def test_modules_keep_the_way_to_their_libraries(prefix):
    def search_path(module):
        lines = call("objdump", "-p", module).splitlines()
        return [each for line in lines if "RUNPATH" in line for each in line.split()[1].split(":")]

    for module in (BUILD / "lib/gpugauge").glob("*.so"):
        folders = search_path(prefix / "lib/gpugauge" / module.name)
        assert folders == search_path(module)
        assert all(each.startswith("/") and not each.endswith("stubs") for each in folders)


def test_the_debian_package_runs_and_needs_no_gpu_library(gpugauge, tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("gpugauge_*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends").lower()
    assert all(name in depends for name in ("libfftw3-long", "libpng", "libssl"))
    assert not any(name in depends for name in ("opencl", "clfft", "cuda", "cufft", "nvidia"))

    call("dpkg-deb", "--extract", package, tmp_path / "root")
    gpugauge.program = tmp_path / "root/usr/bin/gpugauge"
    assert statuses(gpugauge.run(*SMALL_FFT, "--device", "cpu")) == {("fftw", "pass")}


def test_the_example_fft_passes_and_says_what_it_does_not_take(installed, examples, kernel_device):
    mine = ("--plugin", examples["my-fft"], "--impl", "mine", "--device", kernel_device)
    report = installed.run(*SMALL_FFT, *mine, "--set", "n=2,64,512,100,1024")
    assert {str(result["params"]["n"]): result["status"] for result in report["results"]} == {
        **dict.fromkeys(["2", "64", "512"], "pass"),
        **dict.fromkeys(["100", "1024"], "unsupported"),
    }


def test_the_example_workload_passes(installed, examples, kernel_device):
    saxpy = ("saxpy", "--plugin", examples["saxpy"], "--device", kernel_device)
    report = installed.run(*saxpy, *BRIEF, "--set", "n=1,1009")
    assert [result["status"] for result in report["results"]] == ["pass", "pass"]


@pytest.mark.skipif(not (BUILD / "lib/gpugauge/cuda.so").exists(), reason="built without CUDA")
def test_the_examples_get_their_cuda_kernels(examples):
    for module in examples.values():
        assert ".nv_fatbin" in call("objdump", "--section-headers", module)


@pytest.fixture(scope="module")
def tone_programs(prefix, tmp_path_factory):
    """stockham's examples, by backend."""
    build = tmp_path_factory.mktemp("stockham")
    source = prefix / "share/doc/gpugauge/examples/stockham"
    call("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", build)
    return {path.name.removeprefix("tone-"): path for path in build.glob("tone-*")}


def test_stockham_builds_for_each_api_without_fftw(tone_programs):
    modules = (BUILD / "lib/gpugauge").glob("*-stockham.so")
    assert set(tone_programs) == {each.stem.removesuffix("-stockham") for each in modules}
    for program in tone_programs.values():
        assert "fftw" not in call("ldd", program)


def test_stockhams_examples_find_their_tone(tone_programs, kernel_device):
    assert call(tone_programs[kernel_device.partition(":")[0]]) == "bin 50: 54 dB\n"


def test_a_c_program_builds_with_pkg_config(prefix, tmp_path, opencl_cpu, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"), prepend=os.pathsep)
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "stockham"))
    source = prefix / "share/doc/gpugauge/examples/stockham/smooth.c"
    strict = ("-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror")
    call("cc", *strict, source, *flags, "-lOpenCL", "-o", tmp_path / "smooth")
    assert call(tmp_path / "smooth") == "1.0 2.0 3.0 4.0 4.0 4.0\n"
    linked = call("ldd", prefix / "lib/libstockham.so").lower()
    assert not any(name in linked for name in ("fftw", "opencl", "nvrtc", "cuda"))


def test_an_edited_copy_is_judged_beside_the_original(installed, prefix, examples, opencl_cpu):
    """Both embed a my_fft.cl, and each must run its own."""
    source = shutil.copytree(ROOT / "examples/my-fft", installed.folder / "edited")
    for name, old, new in [
        ("my_fft.cpp", '"mine"', '"edited"'),
        ("my_fft.cl", "-(float)", "(float)"),
    ]:
        (source / name).write_text((source / name).read_text().replace(old, new))
    edited = build_plugin(prefix, source, installed.folder / "build", "-DGPUGAUGE_CUDA=OFF")

    plugins = ("--plugin", examples["my-fft"], "--plugin", edited, "--impl", "mine,edited")
    report = installed.run(*SMALL_FFT, *plugins, "--set", "n=64", "--device", opencl_cpu, expect=1)
    assert statuses(report) == {("mine", "pass"), ("edited", "wrong")}


def test_a_module_of_another_binary_interface_is_refused_by_name(installed, prefix, tmp_path):
    source, module = tmp_path / "old.cpp", tmp_path / "old-strings.so"
    source.write_text('#include "gpugauge/module.hpp"\nGPUGAUGE_MODULE(registry) { throw 0; }\n')
    flags = ("-std=c++20", "-shared", "-fPIC", "-D_GLIBCXX_USE_CXX11_ABI=0")
    call("c++", *flags, "-I", prefix / "include/gpugauge", source, "-o", module)
    message = installed.refused("run", "--plugin", module)
    assert "old-strings.so was built for binary interface" in message
    assert "rebuild" in message
