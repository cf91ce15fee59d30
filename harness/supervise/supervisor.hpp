#pragma once

#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "measure/measurer.hpp"
#include "supervise/journal.hpp"

namespace gpugauge {

struct RunOptions {
  MeasureOptions measure{};
  double timeout_s = 120;
  /// Empty for none.
  std::string artifact_folder{};
};

/// How a run tells the user where it is.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void round_started(std::size_t round, std::size_t rounds, std::size_t case_count) = 0;
  virtual void case_started(std::size_t cases_done, const Result& blank) = 0;
  virtual void note(const std::string& text) = 0;
};

/// Runs every round that the journal still lacks, each in a fresh worker, and replaces a worker
/// after any failure. Throws Interrupted, or BadInput when the report cannot be saved.
void run_cases(const Catalog& catalog, const std::vector<Case>& cases, const RunOptions& options,
               Journal& journal, Progress& progress);

}  // namespace gpugauge
