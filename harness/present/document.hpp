#pragma once

#include <memory>
#include <string>
#include <vector>

namespace gpugauge {

enum class Tone { plain, strong, faint, good, doubt, bad };

/// Plain text. A Document escapes it, so it may hold anything that a report does.
struct Text {
  std::string text{};
  Tone tone = Tone::plain;
};

std::vector<Text> in_tone(const std::vector<std::string>& lines, Tone tone);

struct Column {
  std::string title{};
  bool is_number = false;
};

struct Row {
  std::vector<Text> cells{};
  std::vector<Text> notes{};
};

struct Section {
  std::string title{};
  std::vector<Row> rows{};
  std::vector<Text> notes{};
};

/// A column that is empty in every row is left out.
struct Table {
  std::vector<Column> columns{};
  std::vector<Section> sections{};

  /// The positions of the columns that are shown.
  [[nodiscard]] std::vector<std::size_t> used_columns() const;
};

/// Text for people, laid out once for both a terminal and Markdown.
class Document {
 public:
  virtual ~Document() = default;

  virtual void heading(const std::string& title) = 0;
  virtual void paragraph(const Text& text) = 0;
  /// Writes nothing, not even the title, if there are no items.
  virtual void list(const std::string& title, const std::vector<Text>& items) = 0;
  virtual void table(const Table& table) = 0;

  [[nodiscard]] const std::string& str() const { return out_; }

 protected:
  /// Leaves an empty line after what came before.
  void begin_block() { out_ += out_.empty() ? "" : "\n"; }
  void add_line(const std::string& line) { out_.append(line).push_back('\n'); }

 private:
  std::string out_;
};

/// In colour if standard output is a terminal, and NO_COLOR is not set.
std::unique_ptr<Document> terminal_document();
std::unique_ptr<Document> markdown_document();

/// For `--format table` or `markdown`.
std::unique_ptr<Document> document_for(const std::string& format);

}  // namespace gpugauge
