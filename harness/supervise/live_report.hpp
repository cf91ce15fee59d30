#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "gpugauge/host.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// The report of a run in progress, and its file, which is whole JSON at every moment.
///
/// A file that was at the path before is kept beside it as FILE.older until a run completes. It is
/// put back if a save fails, or if the run ends with no result.
class LiveReport {
 public:
  /// `header` has no results. Nothing is written until `open`. Throws BadInput if another run has
  /// the file.
  LiveReport(std::filesystem::path file, Report header, std::size_t case_count);

  Report& header() { return header_; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// Empty unless an older file is being kept.
  [[nodiscard]] const std::filesystem::path& older_file() const { return older_file_; }
  [[nodiscard]] const std::optional<Result>& result(std::size_t index) const {
    return results_[index];
  }

  /// Folds one round's outcome into the case's result. Status and error are the worst so far.
  void add_round(std::size_t index, Result outcome);

  /// Adds what `--explain` found to a case that has passed.
  void add_kernels(std::size_t index, const Result& outcome);

  void add_soak(std::size_t index, const Result& outcome);

  /// All three throw BadInput when the file cannot be written.
  void open(bool is_resumed);
  void save_if_due();
  void close(bool complete);

  /// Moves the results out, so it is the last call.
  Report take_report();

 private:
  void note_change(std::size_t index);
  void save();

  std::filesystem::path file_;
  std::shared_ptr<void> claim_;
  std::filesystem::path older_file_;
  Report header_;
  std::vector<std::optional<Result>> results_;
  /// Each result's JSON, so that a save only joins text.
  std::vector<std::string> lines_;
  bool has_unsaved_results_ = false;
  Stopwatch since_save_;
  double last_save_s_ = 0;
};

/// Carries an earlier report's results and ceilings into a fresh live. Throws BadInput if it
/// came from other settings, another selection, other devices or another build.
void resume_from(Report earlier, const std::vector<SelectedCase>& cases, LiveReport& live);

}  // namespace gpugauge
