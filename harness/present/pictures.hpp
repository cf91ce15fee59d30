#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

struct Picture {
  const Result* result = nullptr;
  /// A data: URL.
  std::string url{};
};

struct Pictures {
  std::vector<Picture> found{};
  /// Why each of the others is left out.
  std::vector<std::string> omissions{};
};

/// The PNG outputs among the artifacts: one for each problem, and each wrong one. A relative path
/// is tried from the report's folder, then from the working directory.
Pictures find_pictures(const std::vector<Report>& reports);

}  // namespace gpugauge
