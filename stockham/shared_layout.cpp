#include <array>
#include <cstdint>

#include "planner.hpp"

namespace stockham {
namespace {

/// Shared memory serves this much in one cycle, if no two cells are in one bank.
constexpr std::size_t bank_row_bytes = 128;
constexpr std::size_t simulated_threads = 128;

std::size_t cell_bytes_of(const Stage& stage) {
  return stage.complex_bytes() / (stage.schedule.exchange_turns > 1 ? 2 : 1);
}

/// A thread's cell, as the multiples of a layout's pitches that it is the sum of.
struct Cell {
  std::size_t rows = 0, digits = 0, rest = 0;
};
using Access = std::vector<std::optional<Cell>>;

/// The first threads' cells in one access. `cell_of` maps a line and a butterfly to a cell.
template <class CellOf>
Access access_of(const Schedule& schedule, std::size_t butterflies, bool across, CellOf cell_of) {
  Access cells(std::min(schedule.threads(), simulated_threads));
  for (std::size_t thread = 0; thread < cells.size(); ++thread) {
    const std::size_t line = across ? thread % schedule.tile_lines : thread / schedule.line_threads;
    const std::size_t butterfly =
        across ? thread / schedule.tile_lines : thread % schedule.line_threads;
    if (butterfly < butterflies) cells[thread] = cell_of(line, butterfly);
  }
  return cells;
}

/// The cycles that it takes, over those that it would with no conflict, less 1.
double conflicts_in(const Access& cells, std::size_t banks, std::size_t row_pitch,
                    std::size_t digit_pitch) {
  std::size_t cycles = 0;
  std::size_t least_cycles = 0;
  for (std::size_t first = 0; first < cells.size(); first += banks) {
    std::array<std::uint8_t, bank_row_bytes / 4> uses{};
    std::uint8_t most = 0;
    for (std::size_t thread = first; thread < std::min(first + banks, cells.size()); ++thread) {
      if (const std::optional<Cell>& cell = cells[thread]) {
        const std::size_t at = cell->rows * row_pitch + cell->digits * digit_pitch + cell->rest;
        most = std::max(most, ++uses[at & (banks - 1)]);
      }
    }
    cycles += most;
    least_cycles += most > 0 ? 1 : 0;
  }
  return ratio(cycles, least_cycles) - 1;
}

/// Mirrors `first_cell` in kernel/pass.cl.
Access access_in_pass(const Stage& stage, std::size_t number, bool across, bool has_rest_first) {
  const auto passes = [&](std::size_t row_pitch, std::size_t digit_pitch) {
    return passes_of(stage, {row_pitch, digit_pitch});
  };
  const std::array by_pitch{passes(0, 0), passes(1, 0), passes(0, 1)};
  const Pass& own = by_pitch[0][number];
  const std::size_t rests = own.butterflies / own.done;
  return access_of(
      stage.schedule, own.butterflies, across, [&](std::size_t line, std::size_t butterfly) {
        const std::size_t rest = has_rest_first ? butterfly % rests : butterfly / own.done;
        Cell cell{line * stage.plane_rows + rest / own.row_rest, 0, rest % own.row_rest};
        std::size_t done = has_rest_first ? butterfly / rests : butterfly % own.done;
        for (std::size_t pass = 0; pass < number; done /= by_pitch[0][pass++].radix) {
          const auto offset = [&](std::size_t pitch) {
            return by_pitch[pitch][pass].cell_of_leg(done % by_pitch[0][pass].radix);
          };
          cell.rest += offset(0);
          cell.rows += offset(1) - offset(0);
          cell.digits += offset(2) - offset(0);
        }
        return cell;
      });
}

/// The accesses of a stage's exchanges, to be tried with many pitches.
class Exchanges {
 public:
  explicit Exchanges(const Stage& stage) : banks_(bank_row_bytes / cell_bytes_of(stage)) {
    const std::size_t last = stage.schedule.radices.size() - 1;
    if (last == 0) return;
    ends_ = {access_in_pass(stage, 0, stage.reads_across(), false),
             access_in_pass(stage, last, stage.writes_across(), false)};
    if (stage.is_round_trip()) {
      ends_.push_back(access_in_pass(stage, 0, stage.writes_across(), false));
    }
    for (std::size_t pass = 1; pass < last; ++pass) {
      // In an exchange by halves, a thread must keep to its half.
      middles_.push_back(
          {access_in_pass(stage, pass, stage.writes_across(), false),
           access_in_pass(stage, pass, stage.writes_across(), stage.schedule.exchange_turns < 4)});
    }
  }

  /// Also puts each middle pass's threads in the better order.
  void count_conflicts(SharedLayout& layout) const {
    const auto conflicts = [&](const Access& access) {
      return conflicts_in(access, banks_, layout.row_pitch, layout.digit_pitch);
    };
    layout.conflicts = 0;
    for (const Access& end : ends_) layout.conflicts += conflicts(end) / 2;
    for (std::size_t i = 0; i < middles_.size(); ++i) {
      const double done_first = conflicts(middles_[i][0]);
      const double rest_first = done_first > 0 ? conflicts(middles_[i][1]) : 0;
      layout.has_rest_first[i + 1] = rest_first < done_first;
      layout.conflicts += std::min(done_first, rest_first);
    }
  }

 private:
  std::size_t banks_;
  std::vector<Access> ends_;
  std::vector<std::array<Access, 2>> middles_;
};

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

  const auto fits = [&](SharedLayout& layout) {
    count_cells(layout);
    return layout.bytes <= budget_bytes;
  };
  const Exchanges exchanges(stage);
  exchanges.count_conflicts(best);
  for (std::size_t padding = 1; padding < banks * banks && best.conflicts > 0; ++padding) {
    const std::size_t digit_pitch = row / first_radix + padding / banks;
    SharedLayout layout{digit_pitch * first_radix + padding % banks, digit_pitch, natural_points};
    if (!fits(layout)) continue;
    exchanges.count_conflicts(layout);
    if (layout.conflicts < best.conflicts) best = layout;
  }

  const std::size_t final_radix =
      schedule.algorithm->transposes ? first_radix : schedule.radices.back();
  const Access natural = access_of(schedule, size / final_radix, stage.writes_across(),
                                   [](std::size_t line, std::size_t point) {
                                     return Cell{line, 0, point};
                                   });
  const auto conflicts = [&](const SharedLayout& layout) {
    return conflicts_in(natural, banks, layout.natural_pitch, 0);
  };
  for (SharedLayout layout = best;
       ++layout.natural_pitch < natural_points + banks && fits(layout);) {
    if (conflicts(layout) < conflicts(best)) best = layout;
  }
  return best;
}

}  // namespace stockham
