#include <array>
#include <limits>

#include "planner.hpp"

namespace stockham {
namespace {

/// Shared memory serves this much in one cycle, if no two cells are in one bank.
constexpr std::size_t bank_row_bytes = 128;
constexpr std::size_t simulated_threads = 256;

std::size_t cell_bytes_of(const Stage& stage) {
  return stage.complex_bytes() / (stage.schedule.exchange_turns > 1 ? 2 : 1);
}

/// The cycles that one access by each thread takes. `cell_of` maps a line and a butterfly to a
/// cell.
template <class CellOf>
std::size_t access_cycles(const Stage& stage, std::size_t pass, bool across, CellOf cell_of) {
  const Schedule& schedule = stage.schedule;
  const std::size_t banks = bank_row_bytes / cell_bytes_of(stage);
  const std::size_t threads = std::min(schedule.threads(), simulated_threads);
  const std::size_t butterflies = schedule.size() / schedule.radices[pass];
  std::size_t cycles = 0;
  for (std::size_t first = 0; first < threads; first += banks) {
    std::array<std::size_t, bank_row_bytes / 4> uses{};
    for (std::size_t thread = first; thread < std::min(first + banks, threads); ++thread) {
      const std::size_t line =
          across ? thread % schedule.tile_lines : thread / schedule.line_threads;
      const std::size_t butterfly =
          across ? thread / schedule.tile_lines : thread % schedule.line_threads;
      if (butterfly < butterflies) ++uses[cell_of(line, butterfly) % banks];
    }
    cycles += *std::max_element(uses.begin(), uses.end());
  }
  return cycles;
}

/// Mirrors `first_cell` in kernel/pass.cl.
std::size_t exchange_cycles(const Stage& stage, const SharedLayout& layout) {
  const std::vector<Pass> passes = passes_of(stage, layout);
  std::size_t cycles = 0;
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    const auto cell_of = [&](std::size_t line, std::size_t butterfly) {
      std::size_t cell = line * stage.plane_rows * layout.row_pitch;
      for (std::size_t digit = 0; digit < pass; butterfly /= passes[digit++].radix) {
        cell += passes[digit].cell_of_leg(butterfly % passes[digit].radix);
      }
      return cell + butterfly % passes[pass].row_rest +
             butterfly / passes[pass].row_rest * layout.row_pitch;
    };
    const std::size_t accesses = pass == 0 || pass + 1 == passes.size() ? 1 : 2;
    cycles +=
        accesses * access_cycles(stage, pass,
                                 pass == 0 ? stage.reads_across() : stage.writes_across(), cell_of);
    if (pass == 0 && stage.is_round_trip()) {
      cycles += access_cycles(stage, 0, stage.writes_across(), cell_of);
    }
  }
  return cycles;
}

std::size_t natural_cycles(const Stage& stage, const SharedLayout& layout) {
  const Schedule& schedule = stage.schedule;
  return access_cycles(stage, schedule.algorithm->transposes ? 0 : schedule.radices.size() - 1,
                       stage.writes_across(), [&](std::size_t line, std::size_t point) {
                         return line * layout.natural_pitch + point;
                       });
}

}  // namespace

std::vector<Pass> passes_of(const Stage& stage, const SharedLayout& layout) {
  const std::size_t size = stage.schedule.size();
  const std::size_t row = size / stage.plane_rows;
  std::vector<Pass> passes;
  std::size_t done = 1;
  for (const std::size_t radix : stage.schedule.radices) {
    const std::size_t butterflies = size / radix;
    Pass pass{radix, butterflies, done, 1, butterflies / done * layout.row_pitch};
    if (done >= row) {
      pass.faster = row;
    } else if (done * radix > row) {
      pass.leg_rows = done * radix / row;
      pass.leg_row_pitch = std::exchange(pass.leg_pitch, 1);
    } else if (done > 1) {
      pass.leg_pitch = pass.row_rest = row / done / radix;
      pass.faster = stage.inner_length;
    } else {
      pass.row_rest = row / radix;
      pass.leg_pitch = layout.digit_pitch;
      if (stage.inner_length > 1) pass.leg_rows = radix / stage.inner_length;
      pass.leg_row_pitch = pass.row_legs() * pass.leg_pitch;
    }
    passes.push_back(pass);
    done *= radix;
  }
  return passes;
}

std::size_t pairing_bytes(const Stage& stage, const Schedule& schedule, const Target& target) {
  return stage.pairs_rows()
             ? (3 * schedule.tile_lines + 2 * schedule.warps(target)) * stage.complex_bytes()
             : 0;
}

SharedLayout shared_layout(const Stage& stage, const Target& target) {
  const Schedule& schedule = stage.schedule;
  const std::size_t size = schedule.size();
  const std::size_t first_radix = schedule.radices.front();
  const std::size_t cell_bytes = cell_bytes_of(stage);
  const std::size_t banks = bank_row_bytes / cell_bytes;
  // Paired rows add up their energies here first, two complex numbers a thread.
  const std::size_t least_cells =
      stage.pairs_rows() ? 2 * schedule.threads() * stage.complex_bytes() / cell_bytes : 0;
  const std::size_t budget_bytes = std::min(
      target.block_shared_bytes, target.unit_shared_bytes / schedule.resident_blocks - 1024);

  const std::size_t row = size / stage.plane_rows;
  const std::size_t natural_points = std::max(size, stage.line_points());
  SharedLayout best{row, row / first_radix, natural_points};
  const auto count_cells = [&](SharedLayout& layout) {
    const std::size_t cells =
        schedule.exchange_turns == 4
            ? layout.digit_pitch * first_radix / 2
            : schedule.tile_lines *
                  std::max(stage.plane_rows * layout.row_pitch, layout.natural_pitch);
    layout.cells = round_up(std::max(cells, least_cells), 4);
    layout.bytes = layout.cells * cell_bytes + pairing_bytes(stage, schedule, target);
  };
  count_cells(best);
  if (target.is_cpu) return best;

  const auto try_layout = [&](SharedLayout layout, auto cycles_of, std::size_t& fewest) {
    count_cells(layout);
    if (layout.bytes > budget_bytes) return;
    const std::size_t cycles = cycles_of(stage, layout);
    if (cycles < fewest) best = layout;
    fewest = std::min(fewest, cycles);
  };
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (std::size_t digit_pitch = row / first_radix; digit_pitch < row / first_radix + banks;
       ++digit_pitch) {
    for (std::size_t padding = 0; padding < banks; ++padding) {
      try_layout({digit_pitch * first_radix + padding, digit_pitch, natural_points},
                 exchange_cycles, fewest);
    }
  }
  fewest = std::numeric_limits<std::size_t>::max();
  for (std::size_t padding = 0; padding < banks; ++padding) {
    try_layout({best.row_pitch, best.digit_pitch, natural_points + padding}, natural_cycles,
               fewest);
  }
  return best;
}

}  // namespace stockham
