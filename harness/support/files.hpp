#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace gpugauge {

/// The whole file. Throws BadInput if it cannot be read, or is larger than `limit_bytes`.
std::string read_file(const std::filesystem::path& file, std::uint64_t limit_bytes);

/// Throws BadInput unless `replace_file` could write here. Leaves an existing file alone.
void require_writable(const std::filesystem::path& file);

/// Writes beside `file` and renames, so that readers, a crash and a full disk all find a whole
/// file there: the older one or the new one. Throws BadInput.
void replace_file(const std::filesystem::path& file, std::string_view contents);

/// Keeps other runs on this machine from writing `file` for as long as the result lives. Throws
/// BadInput if one already does.
std::shared_ptr<void> claim_file(const std::filesystem::path& file);

/// In hex. Throws BadInput if the file cannot be read.
std::string file_sha256(const std::filesystem::path& file);

}  // namespace gpugauge
