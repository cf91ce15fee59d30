#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "present/document.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// Whether GitHub's Markdown could read the character at `i` as markup, or make a link of it.
bool is_markup(std::string_view text, std::size_t i) {
  const auto is_word = [text](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  const auto numbers_a_list = [&] {
    return !is_word(i + 1) && i == text.find_first_not_of(" 0123456789");
  };
  switch (text[i]) {
    case '_':
      return !is_word(i - 1) || !is_word(i + 1);
    case ':':
      return is_word(i + 1) ? !is_word(i - 1) : text.substr(i).starts_with("://");
    case '.':
      return text.substr(0, i).ends_with("www") || numbers_a_list();
    case ')':
      return numbers_a_list();
    case '-':
    case '+':
      return i == text.find_first_not_of(' ');
    default:
      return std::string_view("\\`*[]|~$").find(text[i]) != std::string_view::npos;
  }
}

std::string markdown_text(const std::string& raw) {
  const std::string text = printable(raw);
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '<':
        safe += "&lt;";
        break;
      case '>':
        safe += "&gt;";
        break;
      case '&':
        safe += "&amp;";
        break;
      case '@':  // A backslash does not stop a mention or a reference; a word joiner does.
        safe += "@&#8288;";
        break;
      case '#':
        safe += "\\#&#8288;";
        break;
      default:
        if (is_markup(text, i)) safe += '\\';
        safe += text[i];
    }
  }
  return safe;
}

std::string styled(const Text& text) {
  const bool bold = !text.text.empty() && (text.tone == Tone::strong || text.tone == Tone::bad);
  return fmt::format("{0}{1}{0}", bold ? "**" : "", markdown_text(text.text));
}

class Markdown final : public Document {
 public:
  void heading(const std::string& title) override {
    begin_block();
    add_line("### " + markdown_text(title));
  }

  void paragraph(const Text& text) override {
    begin_block();
    add_line(styled(text));
  }

  void list(const std::string& title, const std::vector<Text>& items) override {
    if (items.empty()) return;
    paragraph({title, Tone::strong});
    add_items(items);
  }

  void table(const Table& table) override {
    const std::vector<std::size_t> used = table.used_columns();
    for (const Section& section : table.sections) {
      if (!section.title.empty()) paragraph({section.title, Tone::strong});
      if (!section.rows.empty()) add_rows(table.columns, used, section.rows);
      if (!section.notes.empty()) add_items(section.notes);
    }
  }

 private:
  void add_items(const std::vector<Text>& items) {
    begin_block();
    for (const Text& item : items) add_line("- " + markdown_text(item.text));
  }

  void add_rows(const std::vector<Column>& columns, const std::vector<std::size_t>& used,
                const std::vector<Row>& rows) {
    const bool with_notes =
        std::any_of(rows.begin(), rows.end(), [](const Row& row) { return !row.notes.empty(); });
    std::string titles = "|";
    std::string rule = "|";
    for (const std::size_t i : used) {
      titles += fmt::format(" {} |", markdown_text(columns[i].title));
      rule += columns[i].is_number ? "--:|" : "---|";
    }
    begin_block();
    add_line(titles + (with_notes ? " note |" : ""));
    add_line(rule + (with_notes ? "---|" : ""));
    for (const Row& row : rows) {
      std::string line = "|";
      for (const std::size_t i : used) line += fmt::format(" {} |", styled(row.cells[i]));
      for (const Text& note : row.notes) {
        line +=
            fmt::format("{} {}", &note == row.notes.data() ? "" : ";", markdown_text(note.text));
      }
      add_line(line + (with_notes ? " |" : ""));
    }
  }
};

}  // namespace

std::unique_ptr<Document> markdown_document() { return std::make_unique<Markdown>(); }

}  // namespace gpugauge
