# Copy this to .github/workflows/ in your repository, and name your own bench file. In both jobs,
# replace OWNER/gpugauge@main with the repository and the commit that you take gpugauge from.
name: gpugauge

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Needs no GPU: OpenCL kernels run on PoCL.
  accuracy:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/gpugauge@main
        with:
          run: bench/softmax.py --device opencl
          max-slowdown: ""

  # To switch this job on, set the repository variable GPU_RUNNER to the label of a runner with a GPU.
  speed:
    # This only skips forks, which can edit this file. docs/ci.md says how to protect the runner.
    if: >-
      vars.GPU_RUNNER != '' &&
      (github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/gpugauge@main
        with:
          run: bench/softmax.py --device gpu
          check: --require gpu
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpugauge
          path: gpugauge-results
