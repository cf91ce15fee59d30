# shellcheck shell=bash
# What scripts/run and scripts/test share.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# configure [CMAKE ARGS] keeps the choices that are already in build/.
configure() {
  local first_time=(--preset default)
  command -v ninja >/dev/null || first_time+=(-G "Unix Makefiles")
  [[ ! -f $root/build/CMakeCache.txt ]] || first_time=()
  cmake -S "$root" -B "$root/build" "${first_time[@]}" "$@" && touch "$root/build/configured"
}

# Containers often have NVIDIA's OpenCL driver without the vendor file that announces it. The CUDA
# Toolkit's loader can be given the library's name; Debian's needs a folder of vendor files, which
# goes into the folder given.
show_nvidia_opencl() {
  local library=libnvidia-opencl.so.1 system=/etc/OpenCL/vendors ours=$1/opencl-vendors
  if [[ -v OCL_ICD_VENDORS ]] || grep -qs nvidia-opencl "$system"/*.icd ||
    [[ $(LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$library /bin/true 2>&1) != *"$library => /"* ]]; then
    return 0
  fi
  mkdir -p "$ours"
  [[ -s $ours/nvidia.icd ]] || echo "$library" >"$ours/nvidia.icd"
  [[ ! -d $system ]] || cp --recursive --update --dereference "$system/." "$ours"
  export OCL_ICD_VENDORS=$ours/ OCL_ICD_FILENAMES=${OCL_ICD_FILENAMES:-$library}
}
