#pragma once

#include <cstddef>
#include <cstdint>

/// What an implementation of `settle` needs to know.
namespace gpugauge::settle {

/// n `Bet`s each.
inline constexpr std::size_t bets_buffer = 0;
inline constexpr std::size_t settled_buffer = 1;

/// A winner settles to its `user_id`, `win_loss` = `odds` × `credit`, and zero elsewhere; any other
/// bet to all zeros. The padding after the two integers is not checked.
struct Bet {
  std::int32_t user_id;
  double credit;
  double odds;
  double win_loss;
  std::int32_t is_win;

  bool operator==(const Bet&) const = default;
};
static_assert(sizeof(Bet) == 40);

}  // namespace gpugauge::settle
