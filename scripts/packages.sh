# shellcheck shell=bash disable=SC2034  # the lists are read by the scripts that source this file
# The Debian and Ubuntu packages that the project uses, and how to get the missing ones.

build_packages=(build-essential cmake ninja-build git libfftw3-dev
  nlohmann-json3-dev libcli11-dev libfmt-dev libssl-dev libpng-dev libboost-dev)
optional_packages=(ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libclfft-dev
  libvkfft-dev libclblast-dev libopenblas0 libsndfile1-dev libjs-chart.js python3-numpy)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev python3-jsonschema
  python3-pytest python3-cloudpickle python3-pyopencl)
heavy_packages=(oclgrind chromium slurmd slurmctld slurm-client munge file clang-format clang-tidy
  libomp-dev shellcheck python3-venv pkg-config)

# A program counts wherever it came from, such as CMake from PyPI.
missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for package; do
    grep -qxF "installed $package" <<<"$installed" || command -v "${package%-build}" >/dev/null ||
      echo "$package"
  done
}

apt_install() {
  local as_root=() offered
  if ((EUID != 0)); then
    # sudo asks for a password only where someone can type it.
    as_root=(sudo)
    [[ -t 2 ]] || as_root+=(--non-interactive)
    command -v sudo >/dev/null && "${as_root[@]}" true || return
  fi
  local apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o Acquire::Retries=0 -o Acquire::http::Timeout=15 -o DPkg::Lock::Timeout=60)
  # One unreachable source fails the update, and may not be one that we need.
  "${apt_get[@]}" update || true
  # apt-get installs nothing if one name is unknown to this release.
  mapfile -t offered < <(LC_ALL=C apt-cache policy "$@" |
    awk '/^[^ ]/ { name = substr($1, 1, length($1) - 1) } /Candidate: [^(]/ { print name }')
  ((${#offered[@]} == 0)) ||
    "${apt_get[@]}" install --yes --no-install-recommends --no-remove "${offered[@]}"
}

# install_packages PACKAGE... fails if any is still missing afterwards.
install_packages() {
  local missing
  command -v dpkg-query >/dev/null || return 0
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} > 0)) && [[ ${GPUGAUGE_INSTALL_PACKAGES:-1} != 0 ]]; then
    echo "Installing ${missing[*]}"
    apt_install "${missing[@]}" || true
    mapfile -t missing < <(missing_packages "$@")
  fi
  ((${#missing[@]} > 0)) || return 0
  echo "Going on without packages that were not installed. To add them, run as root:"
  echo "  apt-get install ${missing[*]}"
  return 1
}
