#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "gpugauge/errors.hpp"
#include "report/json_input.hpp"
#include "support/files.hpp"

namespace gpugauge {
namespace {

using Json = nlohmann::ordered_json;

/// The library's own builder has no depth limit, lets a repeated key win in silence, and takes
/// quadratic time over the keys of an ordered object.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) {}

  Json root;
  std::string place;
  std::string cause;

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*token*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool start_object(std::size_t /*size*/) { return open(); }

  bool key(std::string& name) {
    open_.back().keys.push_back(name);
    return true;
  }

  bool end_array() { return add(close().values); }

  bool end_object() {
    Container members = close();
    std::vector<std::string_view> sorted(members.keys.begin(), members.keys.end());
    std::sort(sorted.begin(), sorted.end());
    if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
        twice != sorted.end() && !is_in_benchmarks()) {
      return refuse(fmt::format("the key '{}' is there twice", *twice));
    }
    Json::object_t object;
    object.reserve(members.keys.size());
    for (std::size_t i = 0; i < members.keys.size(); ++i) {
      object.emplace_back(std::move(members.keys[i]), std::move(members.values[i]));
    }
    return add(std::move(object));
  }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const std::exception& error) {
    const std::string_view before = text_.substr(0, bytes_read - 1);
    place = fmt::format("line {}, column {}", std::count(before.begin(), before.end(), '\n') + 1,
                        before.size() - before.rfind('\n'));
    if (bytes_read > text_.size()) {
      cause = text_.empty() ? "the file is empty" : "unexpected end of the JSON; was it cut off?";
      return false;
    }
    const std::size_t last = before.find_last_not_of(" \t\r\n");
    const char found = text_[before.size()];
    if ((found == '}' || found == ']') && last != std::string_view::npos && before[last] == ',') {
      cause = fmt::format("not valid JSON: remove the comma before this '{}'", found);
      return false;
    }
    // The library's text opens with its own code and place, and may quote a very long token.
    const std::string_view what = error.what();
    const std::size_t dash = what.find(" - ");
    const std::size_t begin = dash == std::string_view::npos ? what.find("] ") + 2 : dash + 3;
    cause = fmt::format("not valid JSON in UTF-8: {}", what.substr(begin, 160));
    return false;
  }

 private:
  struct Container {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  /// Google Benchmark writes a user's counters after a row's own keys, whatever their names.
  /// Look-ups find the first.
  [[nodiscard]] bool is_in_benchmarks() const {
    return open_.size() == 2 && !open_[0].keys.empty() && open_[0].keys.back() == "benchmarks";
  }

  bool open() {
    if (open_.size() == json_depth_limit) {
      return refuse(fmt::format("nested deeper than the limit of {}", json_depth_limit));
    }
    open_.emplace_back();
    return true;
  }

  Container close() {
    Container innermost = std::move(open_.back());
    open_.pop_back();
    return innermost;
  }

  bool add(Json value) {
    (open_.empty() ? root : open_.back().values.emplace_back()) = std::move(value);
    return true;
  }

  bool refuse(std::string why) {
    for (const Container& container : open_) {
      place += container.keys.empty() ? fmt::format("[{}]", container.values.size())
                                      : "." + container.keys.back();
    }
    cause = std::move(why);
    return false;
  }

  std::string_view text_;
  std::vector<Container> open_;
};

}  // namespace

JsonDocument::JsonDocument(std::string_view text, std::string source) : source_(std::move(source)) {
  TreeBuilder builder(text);
  if (!Json::sax_parse(text, &builder)) fail(builder.place, builder.cause);
  root_ = std::make_unique<Json>(std::move(builder.root));
}

JsonDocument::JsonDocument(const std::filesystem::path& file)
    : JsonDocument(read_file(file, json_limit_bytes), file.string()) {}

JsonDocument::~JsonDocument() = default;

void JsonDocument::fail(std::string_view place, std::string_view cause) const {
  if (place.starts_with('.')) place.remove_prefix(1);
  throw BadInput(fmt::format("{}{}{}: {}", source_, source_.empty() ? "" : ": ",
                             place.empty() ? "top level" : place, cause));
}

}  // namespace gpugauge
