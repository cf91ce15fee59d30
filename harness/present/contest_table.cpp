#include <fmt/core.h>

#include <algorithm>

#include "present/readable.hpp"
#include "present/tables.hpp"
#include "report/figures.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

Text time_cell(const Result* result) {
  if (result == nullptr) return {};
  if (result->status != Status::pass) {
    return {std::string(name_of(result->status)),
            is_failure(result->status) ? Tone::bad : Tone::faint};
  }
  const auto time_s = time_of(*result);
  if (!time_s) return {"untimed", Tone::faint};
  if (result->warnings.empty()) return {duration_text(time_s)};
  return {duration_text(time_s) + ", flagged", Tone::doubt};
}

Table time_table(const Contest& contest) {
  std::vector<Column> columns{{"problem"}, {contest.rows.front().own->impl, true}};
  for (const Record& record : contest.rivals) columns.push_back({record.rival, true});
  columns.insert(columns.end(), {{"speed-up", true}, {"verdict"}});

  Section section;
  for (const ContestRow& row : contest.rows) {
    std::vector<Text> cells{{problem_of(*row.own)}, time_cell(row.own)};
    for (const Result* rival : row.rivals) cells.push_back(time_cell(rival));
    if (const auto& pair = row.against_fastest) {
      const Tone tone = tone_of(pair->verdict);
      cells.insert(cells.end(), {{ratio_text(speed_up(*pair)), tone},
                                 {std::string(name_of(pair->verdict)), tone}});
    }
    cells.resize(columns.size());
    section.rows.push_back({cells});
  }
  return {columns, {section}};
}

/// The geometric mean of the implementation's error over the rival's. Exact workloads have none.
std::optional<double> error_ratio(const Record& record) {
  std::vector<double> ratios;
  for (const ComparedCase& pair : record.pairs) {
    const double own = error_of(*pair.next).value_or(0);
    const double rival = error_of(*pair.base).value_or(0);
    if (own > 0 && rival > 0) ratios.push_back(own / rival);
  }
  return ratios.empty() ? std::nullopt : std::optional(geometric_mean(ratios));
}

Row record_row(const Text& title, const Record& record) {
  std::vector<double> speed_ups(record.pairs.size());
  std::transform(record.pairs.begin(), record.pairs.end(), speed_ups.begin(), speed_up);
  const auto [least, most] = std::minmax_element(speed_ups.begin(), speed_ups.end());
  Row row{{title,
           {std::to_string(speed_ups.size())},
           {ratio_text(geometric_mean(speed_ups)), title.tone},
           {ratio_text(*least)},
           {ratio_text(*most)}}};
  for (const Change verdict : {Change::faster, Change::same, Change::unclear, Change::slower}) {
    const auto count = std::count_if(record.pairs.begin(), record.pairs.end(),
                                     [=](const ComparedCase& it) { return it.verdict == verdict; });
    row.cells.push_back({std::to_string(count), count == 0 ? Tone::faint : tone_of(verdict)});
  }
  row.cells.push_back({ratio_text(error_ratio(record))});
  return row;
}

Table record_table(const Contest& contest) {
  Section section;
  for (const Record& record : contest.rivals) {
    if (!record.pairs.empty()) section.rows.push_back(record_row({record.rival}, record));
  }
  if (section.rows.size() > 1) {
    section.rows.push_back(record_row({"the fastest each time", Tone::strong}, contest.fastest));
  }
  return {{{"against"},
           {"problems", true},
           {"mean speed-up", true},
           {"least", true},
           {"most", true},
           {"faster", true},
           {"same", true},
           {"unclear", true},
           {"slower", true},
           {"mean error", true}},
          {section}};
}

std::vector<std::string> caveats_of(const Report& report, const Contest& contest) {
  std::vector<std::string> notes;
  if (!report.complete) notes.push_back(report.source + " is incomplete.");
  const std::vector<ComparedCase>& pairs = contest.fastest.pairs;
  if (const std::size_t left_out = contest.rows.size() - pairs.size(); left_out != 0) {
    notes.push_back(fmt::format("The means leave out {} with no time on one side.",
                                counted(left_out, "problem")));
  }
  if (std::any_of(pairs.begin(), pairs.end(),
                  [](const ComparedCase& pair) { return pair.interval.value().weak; })) {
    notes.emplace_back("The verdicts are weaker: one process shows no noise between processes.");
  }
  return notes;
}

}  // namespace

void write_contests(Document& document, const Report& report,
                    const std::vector<Contest>& contests) {
  for (const Contest& contest : contests) {
    const Result& own = *contest.rows.front().own;
    const DeviceRecord* device = device_of(report, own);
    document.heading(fmt::format("{} on {}{}", own.impl, contest.device,
                                 device != nullptr ? ", " + device->name : ""));
    document.table(time_table(contest));
    document.table(record_table(contest));
    document.list("Notes", in_tone(caveats_of(report, contest), Tone::doubt));
  }
}

}  // namespace gpugauge
