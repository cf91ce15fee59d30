#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

/// Several reports side by side: which of them belong in one column, and what to call each column.
namespace gpugauge {

/// The positions of the reports in each column. Reports of one card share a column if they were
/// measured alike and are of different suites, which is to say that most of their problems differ.
std::vector<std::vector<std::size_t>> plan_columns(const std::vector<Report>& reports);

/// One report for each column. Where two have the same case, the first one's stands.
std::vector<Report> join_columns(std::vector<Report> reports);

struct ColumnName {
  /// The label or, where that does not tell reports apart, the file's name.
  std::string full;
  /// For sentences and legends: of "NVIDIA H100 80GB HBM3" beside "NVIDIA H200", "H100".
  std::string brief;
};

std::vector<ColumnName> name_columns(const std::vector<Report>& reports);

}  // namespace gpugauge
