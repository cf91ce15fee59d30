# shellcheck shell=bash
# The format and lint checks of scripts/test --all. Each runs in the project's root.

python_tools=(ruff==0.17.8 mypy==2.5.0 numpy)
venv=build/lint-venv

# on_files PATTERN... -- COMMAND... runs the command on the project's files that match, and fails
# if there are none.
on_files() {
  local patterns=() files
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  shift
  mapfile -t files < <(git ls-files --cached --others --exclude-standard "${patterns[@]}")
  ((${#files[@]} > 0)) && "$@" "${files[@]}"
}

check_format() {
  on_files '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.cl' -- clang-format --dry-run --Werror
}

check_shell() {
  on_files scripts ':!*.py' .ci/run '*.sh' '*.sbatch' -- shellcheck --external-sources
}

check_python() {
  local status=0
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv $venv || return
  $venv/bin/pip install --quiet "${python_tools[@]}" || return
  $venv/bin/ruff check --no-cache || status=1
  on_files '*.py' ':!tests' ':!examples' -- $venv/bin/mypy --cache-dir build/mypy-cache || status=1
  return $status
}

# Takes every C++ file of the build, many of which include several sources, but not CUDA's,
# which is newer than clang-tidy can parse. Compiler warnings are the build's business, hence -w.
check_cpp() {
  sed -n 's/^ *"file": "\(.*\.c\(pp\|xx\)\)",\?$/\1/p' build/compile_commands.json | sort --unique |
    nice -n 19 xargs --delimiter '\n' --max-args 1 --max-procs "$(nproc)" \
      clang-tidy -p build --config-file .clang-tidy --quiet --extra-arg=-w
}
