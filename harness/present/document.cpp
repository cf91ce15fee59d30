#include "present/document.hpp"

#include <algorithm>

namespace gpugauge {

std::vector<Text> in_tone(const std::vector<std::string>& lines, Tone tone) {
  std::vector<Text> texts;
  texts.reserve(lines.size());
  for (const std::string& line : lines) texts.push_back({line, tone});
  return texts;
}

std::vector<std::size_t> Table::used_columns() const {
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto uses_column = [i](const Section& section) {
      return std::any_of(section.rows.begin(), section.rows.end(),
                         [i](const Row& row) { return !row.cells[i].text.empty(); });
    };
    if (std::any_of(sections.begin(), sections.end(), uses_column)) used.push_back(i);
  }
  return used;
}

std::unique_ptr<Document> document_for(const std::string& format) {
  return format == "markdown" ? markdown_document() : terminal_document();
}

}  // namespace gpugauge
