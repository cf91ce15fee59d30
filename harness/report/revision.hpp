#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "report/report.hpp"

namespace gpugauge {

/// Nothing outside a git repository, before its first commit, or without git.
std::optional<Revision> revision_of(const std::filesystem::path& folder);

/// False for a mere copy of another version, which may lie inside this version's repository.
bool has_tracked_files(const std::filesystem::path& folder);

/// "1a2b3c4d", with "-dirty" if it is. Empty for no revision.
std::string revision_text(const std::optional<Revision>& revision);

}  // namespace gpugauge
