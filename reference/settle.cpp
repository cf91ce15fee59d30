#include "workloads/settle.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/artifacts.hpp"
#include "gpugauge/check.hpp"
#include "gpugauge/random.hpp"
#include "workloads.hpp"

namespace gpugauge::settle {
namespace {

using namespace reference;

Bet settled(const Bet& bet) {
  Bet result{};
  if (bet.is_win != 0) {
    result.user_id = bet.user_id;
    result.win_loss = bet.odds * bet.credit;
  }
  return result;
}

std::string describe(const Bet& bet) {
  return fmt::format("{{user_id {}, credit {}, odds {}, win_loss {}, is_win {}}}", bet.user_id,
                     bet.credit, bet.odds, bet.win_loss, bet.is_win);
}

class SettleProblem final : public Problem {
 public:
  explicit SettleProblem(const ProblemSpec& spec)
      : size_bytes_(checked_size(spec.params.count("n"), sizeof(Bet))),
        winners_(spec.params.real("winners")),
        random_(spec.seed) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {{"bets", Role::input, size_bytes_}, {"settled", Role::output, size_bytes_}};
  }

  void generate(std::span<Bytes> initial) override {
    const std::span<Bet> bets = view_as<Bet>(initial[bets_buffer]);
#pragma omp parallel for
    for (std::size_t i = 0; i < bets.size(); ++i) place_bet(i, bets[i]);
  }

  [[nodiscard]] Work work() const override { return {.bytes = 2 * size_bytes_}; }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    const std::span<const Bet> bets = view_as<Bet>(results[bets_buffer]);
    return check_exact(
        "settled", view_as<Bet>(results[settled_buffer]),
        [&](std::size_t i) { return settled(bets[i]); }, describe);
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    return {{"input", write_raw(stem + ".input.bin", results[bets_buffer])},
            {"output", write_raw(stem + ".output.bin", results[settled_buffer])}};
  }

 private:
  /// No field but `is_win` is ever zero, so one that is copied instead of cleared shows.
  void place_bet(std::size_t index, Bet& bet) const {
    const std::uint64_t bits = random_.bits(2 * index);
    // The padding is part of the input's bytes, which a seed fixes.
    std::memset(&bet, 0, sizeof(bet));
    bet.user_id = static_cast<std::int32_t>(1 + (bits >> 34U));
    bet.credit = static_cast<double>(100 + (bits & 0xFFFFFU)) / 100;
    bet.odds = static_cast<double>(101 + (bits >> 20U & 0xFFFU)) / 100;
    bet.win_loss = -bet.credit;
    bet.is_win = random_.unit(2 * index + 1) < winners_ ? 1 : 0;
  }

  std::size_t size_bytes_;
  double winners_;
  Random random_;
};

}  // namespace

Workload workload() {
  return {.name = "settle",
          .summary = "settle an array of 40-byte bets: do the transfers eat the gain?",
          .parameters = {{.name = "n", .default_value = 1'000'000, .main = true, .help = "bets"},
                         {.name = "winners",
                          .kind = ParameterKind::real,
                          .default_value = 0.5,
                          .help = "the share of the bets that won",
                          .minimum = 0,
                          .maximum = 1}},
          .make_problem = make_problem<SettleProblem>};
}

}  // namespace gpugauge::settle
