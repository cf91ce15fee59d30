# Copy this to .github/workflows/ in a repository that has gpugauge at its root.
name: gpugauge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Needs no GPU: the OpenCL kernels run on PoCL.
  accuracy:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Verify every case
        run: scripts/run run --suite accuracy --device opencl,cpu --out accuracy.json
      - name: Hold the errors to the baseline
        if: ${{ !cancelled() }}
        run: >-
          build/bin/gpugauge check accuracy.json --baseline results/accuracy-baseline.json
          --require opencl --require cpu --junit accuracy.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: accuracy
          path: accuracy.*

  # Times both commits, one after the other, on a GPU runner of your own. To switch it on, once the
  # main branch has gpugauge, set the repository variable GPU_RUNNER to that runner's label.
  speed:
    # A fork's code must not run on that machine.
    if: vars.GPU_RUNNER != '' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Time the base and the change
        run: |
          (cd base && scripts/run run --device cuda --label base --out ../base.json)
          scripts/run run --device cuda --label change --out change.json
      - name: Summarise
        if: ${{ !cancelled() }}
        run: build/bin/gpugauge diff base.json change.json --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Fail on a slowdown
        run: build/bin/gpugauge check change.json --baseline base.json --max-slowdown 5% --require cuda
