#include "common/record_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpugauge/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge::reference {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Its line ends are two bytes wide, so splitting at LF would cut characters in half.
bool is_utf16(std::string_view contents) {
  return (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF")) &&
         contents.find('\0') != std::string_view::npos;
}

/// Takes the first line off `rest`.
std::string_view take_line(std::string_view& rest) {
  const std::size_t end = rest.find('\n');
  std::string_view line = rest.substr(0, end);
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  if (end != std::string_view::npos && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace

RecordFile::RecordFile(const std::filesystem::path& file) {
  const std::string contents = read_file(file, largest_file_bytes);
  if (is_utf16(contents)) {
    throw BadInput(fmt::format("{}: the file is UTF-16; save it as UTF-8", file.string()));
  }
  if (contents.find('\n') == std::string::npos && contents.find('\r') != std::string::npos) {
    throw BadInput(
        fmt::format("{}: the lines end in CR alone; save it with LF or CRLF", file.string()));
  }
  std::string_view rest = contents;
  if (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
  text_.reserve(rest.size() + 1);
  for (std::size_t line_number = 1; !rest.empty(); ++line_number) {
    const std::string_view record = take_line(rest);
    if (record.size() > longest_record_bytes) {
      throw BadInput(fmt::format(
          "{}: the record on line {} has {} bytes, which is over the limit of 1 MiB ({} bytes)",
          file.string(), line_number, record.size(), longest_record_bytes));
    }
    if (record.empty()) continue;
    text_.append(record).push_back('\n');
    starts_.push_back(text_.size());
  }
  if (count() == 0) {
    throw BadInput(
        fmt::format("{}: no records: the file is empty, or has only empty lines", file.string()));
  }
}

std::string RecordFile::short_digest() const { return short_hash(text_); }

}  // namespace gpugauge::reference
