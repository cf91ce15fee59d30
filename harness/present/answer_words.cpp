#include "present/answer_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "present/readable.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// "a, b and c"
std::string in_prose(std::vector<std::string> items) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : fmt::format("{} and {}", fmt::join(items, ", "), last);
}

bool is_established(const Tally& tally, Metric metric) {
  return std::abs(std::log(tally.ratios.of(metric).value_or(1))) > tally.doubts.of(metric);
}

/// The sentences about one rival.
class DuelWords {
 public:
  DuelWords(const Standings& standings, const Duel& duel)
      : standings_(standings),
        duel_(duel),
        base_(standings.entrants.front().name),
        rival_(standings.entrants[duel.rival].name),
        threshold_(standings.threshold) {}

  [[nodiscard]] std::string verdict() const {
    const int in_time = lean(Metric::time).value_or(0);
    const std::string pace = speed(duel_.overall, Metric::time);
    std::string text = fmt::format("{} is {} {} {} in kernel time", rival_, pace,
                                   pace.starts_with("about") ? "as" : "than", base_);
    const auto joint = [in_time](int other) { return other == in_time ? "and" : "but"; };
    if (const auto whole = lean(Metric::end_to_end)) {
      text += fmt::format(", {} {} end to end", joint(*whole),
                          speed(duel_.overall, Metric::end_to_end));
    }
    if (const auto energy = lean(Metric::energy)) {
      text += fmt::format(
          ". It uses {} energy",
          *energy == 0 ? (is_noisy(duel_.overall, Metric::energy) ? "not clearly more or less"
                                                                  : "about as much")
                       : change_text(ratio(Metric::energy), Metric::energy));
    }
    return text + ".";
  }

  [[nodiscard]] std::string summary() const {
    return verdict() + (on_memory().empty() ? "" : " " + on_memory());
  }

  /// Each is empty where there is nothing to say.
  [[nodiscard]] std::vector<std::string> reasons() const {
    return {on_bounds(), on_transfers(), on_power(), on_exceptions(), on_memory()};
  }

 private:
  [[nodiscard]] std::optional<double> ratio(Metric metric) const {
    return duel_.overall.ratios.of(metric);
  }

  [[nodiscard]] std::optional<int> lean(Metric metric) const {
    const auto value = ratio(metric);
    return value ? std::optional(leaning(duel_.overall, metric, threshold_)) : std::nullopt;
  }

  [[nodiscard]] std::string speed(std::optional<double> value) const {
    return leaning(value.value_or(1), threshold_) == 0 ? "about as fast"
                                                       : change_text(value, Metric::time);
  }

  [[nodiscard]] bool is_noisy(const Tally& tally, Metric metric) const {
    return leaning(tally.ratios.of(metric).value_or(1), threshold_) != 0 &&
           !is_established(tally, metric);
  }

  [[nodiscard]] std::string speed(const Tally& tally, Metric metric) const {
    return is_noisy(tally, metric) ? "not clearly faster or slower"
                                   : speed(tally.ratios.of(metric));
  }

  [[nodiscard]] std::string on_memory() const {
    const auto gigabytes = [&](std::size_t entrant) {
      const DeviceRecord* device = standings_.entrants[entrant].device;
      return device != nullptr && device->type == DeviceType::gpu
                 ? static_cast<double>(device->memory_bytes) / 1e9
                 : 0;
    };
    const double base = gigabytes(0);
    const double rival = gigabytes(duel_.rival);
    if (base == 0 || rival == 0 || leaning(rival / base, threshold_) == 0) return "";
    return fmt::format("{} has {:.0f} GB of memory, and {} has {:.0f} GB.", rival_, rival, base_,
                       base);
  }

  [[nodiscard]] std::string on_bounds() const {
    constexpr std::array kinds{"memory-bound", "arithmetic-bound", "launch-bound"};
    constexpr std::array limits{"memory is", "arithmetic is", "launches are"};
    std::vector<std::string> parts;
    for (const auto& [bound, tally] : duel_.bounds) {
      const std::string change = speed(tally, Metric::time);
      if (bound == Bound::none) {
        parts.push_back(fmt::format("{} on {} far from any ceiling", change,
                                    counted(tally.problems, "problem")));
        continue;
      }
      const auto i = static_cast<std::size_t>(bound);
      parts.push_back(fmt::format("{} on {}", change,
                                  counted(tally.problems, fmt::format("{} problem", kinds.at(i)))));
      if (tally.ceiling_ratio) {
        parts.back() += fmt::format(" (its {} {})", limits.at(i), speed(tally.ceiling_ratio));
      }
    }
    return fmt::format("In kernel time, {} is {}.", rival_, in_prose(parts));
  }

  [[nodiscard]] std::string on_transfers() const {
    if (!lean(Metric::end_to_end) || is_noisy(duel_.overall, Metric::end_to_end)) return "";
    const bool agree = lean(Metric::end_to_end) == lean(Metric::time);
    const bool is_mostly_transfers = duel_.transfer_share > 0.5;
    // The two may agree by chance, where a faster card is in the machine with the faster link.
    const bool links_differ = leaning(duel_.transfer_ratio.value_or(1), threshold_) != 0;
    if (agree && !(is_mostly_transfers && links_differ)) return "";
    std::string text = agree ? "" : "Kernel time and end to end disagree.";
    if (duel_.transfer_share == 0) return text;
    text += fmt::format("{}Transfers to and from the host take {} of the end-to-end time",
                        agree ? "" : " ", percent_text(duel_.transfer_share));
    if (duel_.transfer_ratio) {
      text += fmt::format(
          ", and are {} with {}. Their speed depends on the machine as much as on the card",
          speed(duel_.transfer_ratio), rival_);
    }
    const bool is_gain_hidden = !agree && lean(Metric::time) == 1 && is_mostly_transfers;
    return text + (is_gain_hidden ? ". The gain is for data that stays on the GPU." : ".");
  }

  [[nodiscard]] std::string on_power() const {
    if (!lean(Metric::energy) || lean(Metric::energy) == lean(Metric::time)) return "";
    std::string text = "Kernel time and energy disagree";
    if (duel_.power_ratio) {
      text += fmt::format(": {} draws {} the power", rival_, ratio_text(duel_.power_ratio));
    }
    return text + ".";
  }

  /// Workloads whose kernel times lean another way than the whole.
  [[nodiscard]] std::string on_exceptions() const {
    std::vector<std::string> parts;
    for (const int side : {1, -1}) {
      std::vector<std::string> names;
      for (const Tally& tally : duel_.workloads) {
        if (leaning(tally, Metric::time, threshold_) == side) {
          names.push_back(tally.name);
        }
      }
      if (names.empty() || lean(Metric::time) == side) continue;
      parts.push_back(
          fmt::format("{} is faster on {}", side == 1 ? rival_ : base_, in_prose(names)));
    }
    return parts.empty() ? "" : fmt::format("The workloads disagree: {}.", fmt::join(parts, "; "));
  }

  const Standings& standings_;
  const Duel& duel_;
  const std::string& base_;
  const std::string& rival_;
  double threshold_;
};

/// Names the best in each measure, with all that come within the threshold of it.
std::string ranking(const Standings& standings) {
  constexpr std::array titles{"Fastest in kernel time", "Fastest end to end", "Least energy"};
  std::vector<std::string> parts;
  for (const Metric metric : card_metrics) {
    std::multimap<double, std::string> ranked{{1, standings.entrants.front().name}};
    for (const Duel& duel : standings.duels) {
      if (const auto ratio = duel.overall.ratios.of(metric)) {
        ranked.emplace(is_established(duel.overall, metric) ? *ratio : 1,
                       standings.entrants[duel.rival].name);
      }
    }
    if (ranked.size() == 1) continue;
    std::vector<std::string> leaders;
    for (const auto& [ratio, name] : ranked) {
      if (leaning(ratio / ranked.begin()->first, standings.threshold) == 0) leaders.push_back(name);
    }
    parts.push_back(fmt::format("{}: {}{}.", titles.at(static_cast<std::size_t>(metric)),
                                in_prose(leaders), leaders.size() > 1 ? ", about equal" : ""));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

std::vector<std::string> doubts_about(const Standings& standings) {
  std::vector<std::string> doubts;
  for (const Entrant& entrant : standings.entrants) {
    if (entrant.skipped != 0) {
      doubts.push_back(
          fmt::format("{} did not fit on {}.", counted(entrant.skipped, "case"), entrant.name));
    }
    if (entrant.failures == 0) continue;
    doubts.push_back(fmt::format("{} failed on {}, and no figure here counts a failure.",
                                 counted(entrant.failures, "case"), entrant.name));
  }
  for (const Duel& duel : standings.duels) {
    const std::string pair =
        standings.entrants[duel.rival].name + " against " + standings.entrants.front().name;
    // A few noisy problems do not move a mean.
    if (4 * duel.noisy > duel.overall.problems) {
      doubts.push_back(pair + ": many of the times are too noisy to tell.");
    }
    if (duel.flagged == 0) continue;
    doubts.push_back(fmt::format("{}: the times are flagged as doubtful in {} of {}.", pair,
                                 duel.flagged, counted(duel.overall.problems, "problem")));
  }
  return doubts;
}

std::vector<std::string> notes_on(const Standings& standings) {
  std::vector<std::string> notes{
      "Each problem counts with its best verified implementation on each side, and each workload "
      "counts once."};
  std::vector<std::string> hosts;
  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < standings.entrants.size(); ++i) {
    const Entrant& entrant = standings.entrants[i];
    if (entrant.also_on_host != 0) {
      hosts.push_back(fmt::format("{} on {} of {}", entrant.name, entrant.host_wins,
                                  counted(entrant.also_on_host, "problem")));
    }
    if (i != 0 && std::ranges::count(standings.duels, i, &Duel::rival) == 0) {
      left_out.push_back(entrant.name);
    }
  }
  if (!hosts.empty()) {
    notes.push_back(
        fmt::format("The host's CPU is kept apart. End to end, it beats {}.", in_prose(hosts)));
  }
  if (!left_out.empty()) {
    notes.push_back(fmt::format("Left out, with no problem timed as on {}: {}.",
                                standings.entrants.front().name, in_prose(left_out)));
  }
  const auto has_energy = [](const Duel& duel) {
    return duel.overall.ratios.of(Metric::energy).has_value();
  };
  const DeviceRecord* base = standings.entrants.front().device;
  if (std::ranges::none_of(standings.duels, has_energy) && base != nullptr &&
      base->type == DeviceType::gpu) {
    notes.emplace_back("To compare energy too, run both sides with --energy.");
  }
  return notes;
}

}  // namespace

int leaning(double ratio, double threshold) {
  if (ratio > 1 + threshold) return -1;
  return ratio < 1 / (1 + threshold) ? 1 : 0;
}

std::string change_text(std::optional<double> ratio, Metric metric) {
  if (!ratio) return "";
  const double factor = std::max(*ratio, 1 / *ratio);
  if (factor < 1.005) return "equal";
  if (metric != Metric::energy) return ratio_text(factor) + (*ratio < 1 ? " faster" : " slower");
  return percent_text(std::abs(*ratio - 1)) + (*ratio < 1 ? " less" : " more");
}

int leaning(const Tally& tally, Metric metric, double threshold) {
  return is_established(tally, metric) ? leaning(tally.ratios.of(metric).value_or(1), threshold)
                                       : 0;
}

std::string change_text(const Tally& tally, Metric metric) {
  const std::string text = change_text(tally.ratios.of(metric), metric);
  return text.empty() || text == "equal" || is_established(tally, metric) ? text : "unclear";
}

AnswerWords words_for(const Standings& standings) {
  AnswerWords words{"", {}, doubts_about(standings), notes_on(standings)};
  if (standings.duels.size() == 1) {
    const DuelWords duel(standings, standings.duels.front());
    words.headline = duel.verdict();
    words.reasons = duel.reasons();
    std::erase(words.reasons, "");
    return words;
  }
  words.headline = ranking(standings);
  for (const Duel& duel : standings.duels) {
    words.reasons.push_back(DuelWords(standings, duel).summary());
  }
  return words;
}

}  // namespace gpugauge
