#include "present/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "present/answer_words.hpp"
#include "report/json_output.hpp"

namespace gpugauge {
namespace {

constexpr std::array card_metric_keys{"time", "end_to_end", "energy"};

/// Calls `visit` with the whole, each workload, and each bound under a name for readers.
template <class Visit>
void each_tally(const Duel& duel, const Visit& visit) {
  if (duel.workloads.size() > 1) visit("overall", duel.overall.name, duel.overall);
  for (const Tally& tally : duel.workloads) visit("workload", tally.name, tally);
  for (const auto& [bound, tally] : duel.bounds) {
    visit("bound", bound == Bound::none ? "far from any ceiling" : tally.name + "-bound", tally);
  }
}

std::string winners_text(const Tally& tally) {
  return tally.base_impl == tally.rival_impl ? tally.base_impl
                                             : tally.base_impl + " → " + tally.rival_impl;
}

/// The logarithm of the largest change, which gets the longest bar.
double longest_bar(const Standings& standings) {
  double longest = std::log(1.25);
  for (const Duel& duel : standings.duels) {
    each_tally(duel, [&](const char*, const std::string&, const Tally& tally) {
      for (const auto& ratio : tally.ratios) {
        longest = std::max(longest, std::abs(std::log(ratio.value_or(1))));
      }
    });
  }
  return longest;
}

Row chart_row(const std::string& title, const Tally& tally, double longest, double threshold) {
  constexpr double most_blocks = 8;
  Row row{{{title}, {std::to_string(tally.problems)}}};
  for (const Metric metric : card_metrics) {
    const std::optional<double> ratio = tally.ratios.of(metric);
    Text cell{change_text(tally, metric)};
    const long blocks =
        cell.text == "unclear"
            ? 0
            : std::lround(most_blocks * std::abs(std::log(ratio.value_or(1))) / longest);
    if (blocks != 0) cell.text += " ";
    for (long i = 0; i < blocks; ++i) cell.text += ratio < 1.0 ? "█" : "░";
    const int side = leaning(tally, metric, threshold);
    if (side != 0) cell.tone = side == 1 ? Tone::good : Tone::doubt;
    row.cells.push_back(cell);
  }
  row.cells.push_back({winners_text(tally), Tone::faint});
  return row;
}

Table chart_of(const Standings& standings, const Duel& duel) {
  const double longest = longest_bar(standings);
  Section section;
  each_tally(duel, [&](std::string_view kind, const std::string& title, const Tally& tally) {
    Row& row = section.rows.emplace_back(chart_row(title, tally, longest, standings.threshold));
    if (kind == "overall") row.cells.front().tone = Tone::strong;
  });
  return {{{fmt::format("{} against {}", standings.entrants[duel.rival].name,
                        standings.entrants.front().name)},
           {"problems", true},
           {"kernel time"},
           {"end to end"},
           {"energy"},
           {"fastest"}},
          {section}};
}

Json duel_json(const Standings& standings, const Duel& duel) {
  Json rows = Json::array();
  each_tally(duel, [&](const char* kind, const std::string& title, const Tally& tally) {
    Json row = {{"kind", kind}, {"name", title}, {"problems", tally.problems}};
    for (const Metric metric : card_metrics) {
      const std::optional<double> ratio = tally.ratios.of(metric);
      row[card_metric_keys.at(static_cast<std::size_t>(metric))] =
          ratio ? Json{{"ratio", *ratio},
                       {"text", change_text(tally, metric)},
                       {"leaning", leaning(tally, metric, standings.threshold)}}
                : Json();
    }
    if (!tally.base_impl.empty()) row["fastest"] = winners_text(tally);
    if (tally.ceiling_ratio) row["ceiling_ratio"] = *tally.ceiling_ratio;
    rows.push_back(std::move(row));
  });
  return {{"name", standings.entrants[duel.rival].name}, {"rows", rows}};
}

}  // namespace

void write_answer(Document& document, const Standings& standings) {
  if (standings.duels.empty()) return;
  const AnswerWords words = words_for(standings);
  std::vector<Text> lines = in_tone(words.reasons, Tone::plain);
  for (const std::string& doubt : words.doubts) lines.push_back({doubt, Tone::doubt});
  for (const std::string& note : words.notes) lines.push_back({note, Tone::faint});
  document.list(words.headline, lines);
  for (const Duel& duel : standings.duels) document.table(chart_of(standings, duel));
}

Json answer_json(const Standings& standings) {
  if (standings.duels.empty()) return nullptr;
  const AnswerWords words = words_for(standings);
  const auto card_json = [](const Entrant& entrant) -> Json {
    return {{"name", entrant.name},
            {"device", entrant.device != nullptr ? json_of(*entrant.device) : Json()}};
  };
  return {{"headline", words.headline},
          {"reasons", words.reasons},
          {"doubts", words.doubts},
          {"notes", words.notes},
          {"cards", json_list(standings.entrants, card_json)},
          {"rivals", json_list(standings.duels,
                               [&](const Duel& duel) { return duel_json(standings, duel); })}};
}

}  // namespace gpugauge
