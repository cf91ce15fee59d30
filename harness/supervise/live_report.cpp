#include "supervise/live_report.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "measure/verifier.hpp"
#include "report/figures.hpp"
#include "report/report_json.hpp"
#include "supervise/runner.hpp"
#include "support/files.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

constexpr double min_save_interval_s = 1;
/// Saves grow further apart as they grow longer, so they take a bounded share of any run.
constexpr double run_time_per_save_time = 20;

void keep_least(std::optional<double>& least, const std::optional<double>& other) {
  if (other && (!least || *other < *least)) least = other;
}

void fail(Result& total, const Result& later, const std::string& when) {
  total.status = later.status;
  total.message = when + ": " + later.message;
  total.time.reset();
  total.warnings.clear();
  total.metrics.clear();
}

void fold(Result& total, const Result& round) {
  keep_worst(total.accuracy, round.accuracy);
  if (round.calls_checked) {
    total.calls_checked = total.calls_checked.value_or(0) + *round.calls_checked;
  }
  if (round.deterministic) {
    total.deterministic = total.deterministic.value_or(true) && *round.deterministic;
  }
  if (round.status != Status::pass) {
    return fail(total, round, fmt::format("in round {}", total.time.value().rounds.size() + 1));
  }
  // Set-up keeps the first round's time, since later rounds find the kernels compiled.
  Timing& time = total.time.value();
  time.rounds.push_back(round.time.value().rounds.front());
  keep_least(time.upload_s, round.time->upload_s);
  keep_least(time.download_s, round.time->download_s);
  keep_least(time.end_to_end_s, round.time->end_to_end_s);
  std::ranges::copy(round.time->end_to_end_rounds_s, std::back_inserter(time.end_to_end_rounds_s));
  std::ranges::copy(round.time->loop_rounds_s, std::back_inserter(time.loop_rounds_s));
  keep_least(time.enqueue_s, round.time->enqueue_s);
  time.clock = std::max(time.clock, round.time->clock);
  const bool has_no_trip = !time.upload_s;
  if (has_no_trip) time.end_to_end_s = median(round_medians(time));
  for (const Warning& warning : round.warnings) add_warning(total.warnings, warning);
  total.metrics.insert(round.metrics.begin(), round.metrics.end());
}

}  // namespace

LiveReport::LiveReport(fs::path file, Report header, std::size_t case_count)
    : file_(std::move(file)),
      claim_(claim_file(file_)),
      header_(std::move(header)),
      results_(case_count),
      lines_(case_count) {}

void LiveReport::add_round(std::size_t index, Result outcome) {
  std::optional<Result>& total = results_[index];
  if (total) {
    fold(*total, outcome);
  } else {
    total = std::move(outcome);
  }
  note_change(index);
}

void LiveReport::add_kernels(std::size_t index, const Result& outcome) {
  Result& total = results_[index].value();
  total.kernels = outcome.kernels;
  if (is_failure(outcome.status)) {
    fail(total, outcome, "under the profiler");
  } else if (total.message.find(outcome.message) == std::string::npos) {
    total.message += (total.message.empty() ? "" : "; ") + outcome.message;
  }
  note_change(index);
}

void LiveReport::add_soak(std::size_t index, const Result& outcome) {
  Result& total = results_[index].value();
  total.soak = outcome.soak;
  if (outcome.status != Status::pass) fail(total, outcome, "in the soak");
  note_change(index);
}

void LiveReport::note_change(std::size_t index) {
  const Result& total = results_[index].value();
  lines_[index] = result_json(total);
  for (const Result& failed : failed_candidates(total)) {
    lines_[index] += ",\n    " + result_json(failed);
  }
  has_unsaved_results_ = true;
}

void LiveReport::open(bool is_resumed) {
  if (fs::exists(file_)) {
    file_ = fs::canonical(file_);
    const fs::path older_file = file_.string() + ".older";
    const std::string there = read_file(file_, std::numeric_limits<std::uint64_t>::max());
    // What an unfinished run left must not push out the good report that it had set aside.
    const bool is_unfinished = there.find("\n  \"complete\": false,") != std::string::npos;
    const bool has_older = is_unfinished && fs::exists(older_file);
    if (!has_older && !is_resumed) replace_file(older_file, there);
    if (has_older || !is_resumed) older_file_ = older_file;
  }
  save();
}

void LiveReport::save() {
  const Stopwatch stopwatch;
  std::vector<std::string> lines;
  std::copy_if(lines_.begin(), lines_.end(), std::back_inserter(lines),
               [](const std::string& line) { return !line.empty(); });
  try {
    replace_file(file_, report_json(header_, lines));
  } catch (const BadInput& error) {
    if (older_file_.empty()) throw;
    const bool has_saved = last_save_s_ > 0;
    const std::string partial_file = file_.string() + ".partial";
    if (has_saved) fs::rename(file_, partial_file);
    fs::rename(std::exchange(older_file_, {}), file_);
    throw BadInput(fmt::format("{}. The older file is still there{}", error.what(),
                               has_saved ? "; this run so far is in " + partial_file : ""));
  }
  has_unsaved_results_ = false;
  last_save_s_ = stopwatch.elapsed_s();
  since_save_ = {};
}

void LiveReport::save_if_due() {
  const double interval_s = std::max(min_save_interval_s, run_time_per_save_time * last_save_s_);
  if (has_unsaved_results_ && since_save_.elapsed_s() >= interval_s) save();
}

void LiveReport::close(bool complete) {
  header_.complete = complete;
  save();
  if (older_file_.empty()) return;
  if (complete) {
    fs::remove(std::exchange(older_file_, {}));
  } else if (std::ranges::all_of(lines_, &std::string::empty)) {
    fs::rename(std::exchange(older_file_, {}), file_);
  }
}

Report LiveReport::take_report() {
  Report report = header_;
  for (std::optional<Result>& result : results_) {
    if (!result) continue;
    const std::vector<Result> failed = failed_candidates(*result);
    report.results.push_back(std::move(*result));
    report.results.insert(report.results.end(), failed.begin(), failed.end());
  }
  return report;
}

namespace {

/// All that must be equal for two runs' samples to belong in one report.
std::map<std::string, std::string> conditions_of(const Report& report) {
  std::vector<std::string> devices;
  for (const DeviceRecord& device : report.devices) {
    std::string libraries;
    for (const auto& [name, version] : device.libraries) {
      libraries += fmt::format(", {} {}", name, version);
    }
    devices.push_back(fmt::format("{} ({} on {}, driver {}{})", device.id, device.name, device.host,
                                  device.driver, libraries));
  }
  std::map<std::string, std::string> conditions{
      {"the devices", fmt::format("{}", fmt::join(devices, " and "))},
      {"gpugauge", report.tool.version + " " + report.tool.commit}};
  for (const Setting& setting : all_settings()) {
    std::string text = text_of(setting, report.settings);
    if (setting.flag != nullptr && setting.value_name == nullptr) {
      text = text == text_of(setting, {}) ? "off" : "on";
    }
    conditions[setting.flag != nullptr ? setting.flag : std::string("the ") + setting.key] = text;
  }
  return conditions;
}

}  // namespace

void resume_from(Report earlier, const std::vector<SelectedCase>& cases, LiveReport& live) {
  Report& header = live.header();
  const auto now = conditions_of(header);
  for (const auto& [what, then] : conditions_of(earlier)) {
    if (then != now.at(what)) {
      throw BadInput(fmt::format("cannot resume: it was made with {} {}, and this run has {}", what,
                                 then, now.at(what)));
    }
  }
  header.label = earlier.label;
  header.started = earlier.started;
  header.devices = earlier.devices;
  header.meta.merge(earlier.meta);
  // Results from two states of the repository are not those of one clean commit.
  if (header.revision && earlier.revision) {
    earlier.revision->dirty = earlier.revision->dirty || header.revision->dirty ||
                              earlier.revision->commit != header.revision->commit;
  }
  header.revision = earlier.revision;

  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    places[{cases[i].name, cases[i].device}] = i;
  }
  for (Result& result : earlier.results) {
    const auto place = places.extract({result.name, result.device});
    // A failed candidate comes back with the case that it belongs to.
    if (place.empty() && result.config && result.impl.ends_with(']')) continue;
    if (place.empty()) {
      throw BadInput(fmt::format("cannot resume: it has {} on {}, which this run would lose",
                                 result.name, result.device));
    }
    live.add_round(place.mapped(), std::move(result));
  }
}

}  // namespace gpugauge
