// The kernel of a launch that does two stages, whose intermediate results stay in L2.
//
// The work is cut into groups of whole transforms. The grid alternates between the first stage of
// one group and the second stage of the group `lag` earlier, and the groups take turns at a small
// ring of memory. A block waits only for blocks with lower numbers, which the GPU starts first.
#pragma once

#include "stage.cuh"

// How many of a group's tiles each stage has finished. Zero at the launch.
struct Progress {
  unsigned finished_tiles[2];
};

template <class S>
INLINE void wait_for(const unsigned* finished_tiles, unsigned count) {
  for (unsigned seen = threadIdx.x == 0 ? 0 : count; seen < count;) {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                 : "=r"(seen)
                 : "l"(finished_tiles)
                 : "memory");
  }
  synchronise<S>();
}

template <class S>
INLINE void announce(unsigned* finished_tiles) {
  synchronise<S>();
  if (threadIdx.x == 0) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(finished_tiles) : "memory");
  }
}

// The last group may be short of rows, and then of tiles.
template <class S>
INLINE void transform_in_group(const Complex* in, Complex* out, const Complex* tables, Index rows,
                               unsigned tile) {
  const Index lines =
      (S::pairs_rows ? (rows + 1) / 2 : rows) * (S::columns * S::rest * S::active_parts);
  if (Index(tile) * S::tile_lines < lines) transform_tile<S>({in, out, tables, rows, tile});
}

extern "C" __global__ void __launch_bounds__(Launch::threads, Launch::resident_blocks)
    stockham(const char* in, char* out, const Complex* first_tables, const Complex* second_tables,
             long long first_rows, long long second_rows, int groups, char* ring,
             Progress* progress) {
  const int step = blockIdx.x / (Launch::first_tiles + Launch::second_tiles);
  const unsigned tile = blockIdx.x % (Launch::first_tiles + Launch::second_tiles);
  const bool is_first = tile < Launch::first_tiles;
  const int group = is_first ? step : step - Launch::lag;
  if (group < 0 || group >= groups ||
      threadIdx.x >= (is_first ? Stage0::threads : Stage1::threads)) {
    return;
  }

  auto* between = reinterpret_cast<Complex*>(ring + size_t(group % Launch::ring_groups) *
                                                        Launch::group_ring_bytes);
  const auto rows_in_group = [group](long long rows, long long group_rows) {
    return Index(min(group_rows, rows - group * group_rows));
  };
  if (is_first) {
    if (group >= Launch::ring_groups) {
      wait_for<Stage0>(&progress[group - Launch::ring_groups].finished_tiles[1],
                       Launch::second_tiles);
    }
    transform_in_group<Stage0>(
        reinterpret_cast<const Complex*>(in + size_t(group) * Launch::group_in_bytes), between,
        first_tables, rows_in_group(first_rows, Launch::first_rows), tile);
    announce<Stage0>(&progress[group].finished_tiles[0]);
  } else {
    wait_for<Stage1>(&progress[group].finished_tiles[0], Launch::first_tiles);
    transform_in_group<Stage1>(
        between, reinterpret_cast<Complex*>(out + size_t(group) * Launch::group_out_bytes),
        second_tables, rows_in_group(second_rows, Launch::second_rows), tile - Launch::first_tiles);
    announce<Stage1>(&progress[group].finished_tiles[1]);
  }
}
