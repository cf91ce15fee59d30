"""What scripts/run and scripts/test do to the machine, against stand-ins for its package tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

# Shell functions go before programs. `env` is how the scripts reach apt-get.
PACKAGE_TOOLS = r"""
echo 'installed have' >packages
dpkg-query() { echo 'config-files removed'; cat packages; }
sudo() { [[ $1 != --* ]] || shift; "$@"; }
apt-cache() { printf '%s:\n  Candidate: %s\n' removed 1.0 new 2.0 virtual '(none)'; }
env() {
  echo "$*" >>calls
  [[ ! -v OFFLINE ]] || return 100
  [[ $* != *' install '* ]] || printf 'installed %s\n' "$@" >>packages
}
"""


@pytest.fixture
def shell(tmp_path):
    def run(commands, **env):
        ours = ("OCL_ICD_", "GPUGAUGE_INSTALL_")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
        script = f'set -euo pipefail; source "$0"; root=$PWD\n{PACKAGE_TOOLS}\n{commands}'
        return subprocess.run(
            ["bash", "-c", script, ROOT / "scripts/common.sh"],
            cwd=tmp_path,
            env={**inherited, **env},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_only_missing_packages_are_installed(shell, tmp_path):
    done = shell("install_packages have removed new bash")
    assert (done.returncode, done.stdout) == (0, "Installing removed new\n")
    assert (tmp_path / "calls").read_text().endswith("--no-remove removed new\n")


def test_a_package_that_the_release_lacks_costs_only_itself(shell):
    done = shell("install_packages removed new virtual unknown")
    assert done.returncode == 1
    assert done.stdout.endswith("  apt-get install virtual unknown\n")


def test_without_a_network_the_packages_are_listed(shell):
    done = shell("install_packages have new || echo went on", OFFLINE="1")
    assert done.stdout.endswith("  apt-get install new\nwent on\n")


def test_installing_can_be_switched_off(shell, tmp_path):
    assert (
        "apt-get install new" in shell("install_packages new", GPUGAUGE_INSTALL_PACKAGES="0").stdout
    )
    assert not (tmp_path / "calls").exists()


@pytest.fixture
def unannounced_driver(tmp_path):
    """A folder in which some library has the name of NVIDIA's driver."""
    if any("nvidia" in icd.read_text() for icd in Path("/etc/OpenCL/vendors").glob("*.icd")):
        pytest.skip("NVIDIA's driver has a vendor file here")
    library = subprocess.check_output(["c++", "-print-file-name=libgomp.so.1"], text=True).strip()
    shutil.copy(library, tmp_path / "libnvidia-opencl.so.1")
    return str(tmp_path)


SHOW = (
    'show_nvidia_opencl "$root/build"; echo "${OCL_ICD_FILENAMES-none}" "${OCL_ICD_VENDORS-none}"'
)


def test_nvidias_driver_is_shown_to_both_loaders_beside_the_others(shell, unannounced_driver):
    library, folder = shell(SHOW, LD_LIBRARY_PATH=unannounced_driver).stdout.split()
    assert library == "libnvidia-opencl.so.1"
    others = {icd.read_text() for icd in Path("/etc/OpenCL/vendors").glob("*.icd")}
    assert {icd.read_text() for icd in Path(folder).glob("*.icd")} == {library + "\n", *others}


def test_a_users_own_vendor_folder_is_left_alone(shell, unannounced_driver):
    done = shell(SHOW, LD_LIBRARY_PATH=unannounced_driver, OCL_ICD_VENDORS="/mine")
    assert done.stdout == "none /mine\n"
