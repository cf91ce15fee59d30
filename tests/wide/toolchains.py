"""Builds of the project with other compilers. What they install stays in build/wide/."""

import os
import shutil
import subprocess

from conftest import BUILD, ROOT

WIDE = BUILD / "wide"


def call(*command, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


def install_packages(*names):
    call("bash", "-c", 'source "$0" && install_packages "$@"', ROOT / "scripts/packages.sh", *names)


def environment(name, *packages):
    prefix = WIDE / name
    if not (prefix / "installed").exists():
        assert shutil.which("micromamba"), "these checks need micromamba"
        call("micromamba", "create", "--yes", "--prefix", prefix, "-c", "conda-forge", *packages)
        (prefix / "installed").touch()
    return prefix


def configure(folder, *switches):
    """CMake's output. The architectures are the project's choice, unless a switch sets them."""
    env = {key: value for key, value in os.environ.items() if key != "CUDAARCHS"}
    common = ["-GNinja", "-DGPUGAUGE_TESTS=OFF", "-DGPUGAUGE_WERROR=ON", "-DGPUGAUGE_OPENCL=OFF"]
    return call("cmake", "-S", ROOT, "-B", folder, *common, *switches, env=env)


def build(folder, *targets):
    call("cmake", "--build", folder, "--target", *targets)
