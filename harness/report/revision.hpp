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

/// The top of the folder's working tree.
std::optional<std::filesystem::path> top_of(const std::filesystem::path& folder);

/// Where a file of the working tree at `top` was in that commit, if it has moved since. Both paths
/// start from `top`.
std::optional<std::filesystem::path> former_path(const std::filesystem::path& top,
                                                 const std::string& commit,
                                                 const std::filesystem::path& file);

/// The files of that commit which the working tree at `top` has deleted and not moved.
std::vector<std::string> deleted_since(const std::filesystem::path& top, const std::string& commit);

/// "1a2b3c4d", with "-dirty" if it is. Empty for no revision.
std::string revision_text(const std::optional<Revision>& revision);

}  // namespace gpugauge
