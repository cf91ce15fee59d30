// Files of records. Each record is a piece of the file that is not empty and has no line end.
#include "common/record_file.hpp"
#include "target.hpp"

void gpugauge::fuzz::try_input(std::string_view bytes) {
  const auto file = unless_refused([&] { return reference::RecordFile(as_file(bytes)); });
  if (!file) return;
  for (std::size_t i = 0; i < file->count(); ++i) {
    const std::string_view record = file->at(i);
    const std::size_t at = bytes.find(record);
    require(!record.empty() && record.find('\n') == record.npos && at != bytes.npos);
    bytes.remove_prefix(at + record.size());
  }
}
