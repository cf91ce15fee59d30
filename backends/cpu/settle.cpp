#include "workloads/settle.hpp"

#include "bindings.hpp"

namespace gpugauge::cpu {

Enqueue settle_openmp(Device& /*device*/, const Params& params, Buffers buffers) {
  using namespace settle;
  const auto* bets = buffers[bets_buffer].as<const Bet>();
  auto* settled = buffers[settled_buffer].as<Bet>();
  return [=, n = params.count("n")] {
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) {
      // An index in place of a branch, which would be mispredicted for every other bet.
      const double payouts[] = {0, bets[i].odds * bets[i].credit};
      const int won = bets[i].is_win != 0 ? 1 : 0;
      settled[i] = {bets[i].user_id * won, 0, 0, payouts[won], 0};
    }
  };
}

}  // namespace gpugauge::cpu
