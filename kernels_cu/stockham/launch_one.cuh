// The kernel of a launch that does one stage.
#pragma once

#include "stage.cuh"

extern "C" __global__ void __launch_bounds__(Launch::threads, Launch::resident_blocks)
    stockham(const Complex* in, Complex* out, const Complex* tables, long long rows) {
  transform_tile<Stage0>({in, out, tables, Index(rows), blockIdx.x});
}
