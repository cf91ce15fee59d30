name: gpugauge
description: Verify and time your GPU kernels against the base commit, and fail if they got worse.

inputs:
  run:
    description: Arguments of `gpugauge run`, such as `bench/softmax.py --device gpu`.
    required: true
  max-slowdown:
    description: The slowdown that fails the job. Leave it empty to check accuracy alone.
    default: 5%
  check:
    description: More arguments of `gpugauge check`, such as `--require gpu --waivers waivers.json`.
    default: ""
  fuzz:
    description: Seconds for `gpugauge fuzz` to search the same selection, such as 60. By default there is no search.
    default: ""
  build:
    description: A shell command that builds or installs your code, such as `pip install .`. It runs in both checkouts.
    default: ""
  base:
    description: The commit to compare with, or `none`. By default it follows from the event.
    default: ""
  out:
    description: The folder for report.json, report.base.json, junit.xml and summary.md.
    default: gpugauge-results

runs:
  using: composite
  steps:
    - id: key
      shell: bash
      run: echo "key=$("$GITHUB_ACTION_PATH/scripts/ci-install" --key)" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/gpugauge
        key: ${{ steps.key.outputs.key }}
    - shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci-install" "$RUNNER_TEMP/gpugauge"
        echo "$RUNNER_TEMP/gpugauge/bin" >> "$GITHUB_PATH"
    # Saved before the gate, since a job that fails would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/gpugauge
        key: ${{ steps.key.outputs.key }}
    # Inputs reach the script as variables, so that the shell never reads them as code.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci-gate"'
      env:
        GATE_RUN: ${{ inputs.run }}
        GATE_MAX_SLOWDOWN: ${{ inputs.max-slowdown }}
        GATE_CHECK: ${{ inputs.check }}
        GATE_FUZZ: ${{ inputs.fuzz }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_BASE: ${{ inputs.base }}
        GATE_OUT: ${{ inputs.out }}
