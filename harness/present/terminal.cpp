#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "present/document.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// One very long name sticks out, rather than widening every row.
constexpr std::size_t widest_column = 72;
/// A long table repeats its titles about once a screen.
constexpr std::size_t rows_between_titles = 40;

std::size_t width_of(const std::string& text) {
  const std::string shown = printable(text);
  return std::count_if(shown.begin(), shown.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

class Terminal final : public Document {
 public:
  explicit Terminal(bool colour) : colour_(colour) {}

  void heading(const std::string& title) override { paragraph({title, Tone::strong}); }

  void paragraph(const Text& text) override {
    begin_block();
    add_line(painted(text));
  }

  void list(const std::string& title, const std::vector<Text>& items) override {
    if (items.empty()) return;
    heading(title);
    for (const Text& item : items) add_line("  " + painted(item));
  }

  void table(const Table& table) override {
    const std::vector<Slot> slots = lay_out(table);
    Row titles;
    for (const Column& column : table.columns) titles.cells.push_back({column.title, Tone::faint});
    std::size_t since_titles = rows_between_titles;
    for (const Section& section : table.sections) {
      begin_block();
      if (since_titles >= rows_between_titles && !slots.empty()) {
        add_row(titles, slots);
        since_titles = 0;
      }
      if (!section.title.empty()) add_line(painted({section.title, Tone::strong}));
      for (const Row& row : section.rows) add_row(row, slots);
      for (const Text& note : section.notes) add_line("  " + painted(note));
      since_titles += section.rows.size() + 2;
    }
  }

 private:
  struct Slot {
    std::size_t column;
    std::size_t width;
    bool is_number;
  };

  static std::vector<Slot> lay_out(const Table& table) {
    std::vector<Slot> slots;
    for (const std::size_t i : table.used_columns()) {
      std::size_t width = width_of(table.columns[i].title);
      for (const Section& section : table.sections) {
        for (const Row& row : section.rows) width = std::max(width, width_of(row.cells[i].text));
      }
      slots.push_back({i, std::min(width, widest_column), table.columns[i].is_number});
    }
    return slots;
  }

  void add_row(const Row& row, const std::vector<Slot>& slots) {
    std::string line;
    for (const Slot& slot : slots) {
      const Text& cell = row.cells[slot.column];
      const std::string padding(slot.width - std::min(slot.width, width_of(cell.text)), ' ');
      line += "  " + (slot.is_number ? padding + painted(cell) : painted(cell) + padding);
    }
    add_line(line.substr(0, line.find_last_not_of(' ') + 1));
    for (const Text& note : row.notes) add_line("    └ " + painted(note));
  }

  [[nodiscard]] std::string painted(const Text& text) const {
    if (!colour_ || text.tone == Tone::plain || text.text.empty()) return printable(text.text);
    constexpr std::array codes{"0", "1", "2", "32", "33", "1;31"};
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(text.tone)),
                       printable(text.text));
  }

  bool colour_;
};

}  // namespace

std::unique_ptr<Document> terminal_document() {
  const char* no_colour = std::getenv("NO_COLOR");
  return std::make_unique<Terminal>(isatty(STDOUT_FILENO) == 1 &&
                                    (no_colour == nullptr || *no_colour == '\0'));
}

}  // namespace gpugauge
