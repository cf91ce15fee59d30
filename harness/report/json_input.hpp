#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Reading JSON that users hand us. Every complaint is a BadInput with the file, the place and the
/// cause: "r.json: results[3].status: expected text, found a number".
namespace gpugauge {

inline constexpr std::uint64_t json_limit_bytes = std::uint64_t{256} << 20U;
inline constexpr std::size_t json_depth_limit = 64;

class JsonDocument;

/// A view of one value in a JsonDocument. An accessor throws if the value has another type.
class JsonNode {
 public:
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_number() const;
  /// Written with no fraction or exponent, and within the range of `integer()`.
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  /// A whole number from 0, however it is written: 1000, 1000.0 or 1e3.
  [[nodiscard]] std::uint64_t count() const;
  /// The position of the text in `names`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<JsonNode> items() const;
  /// In the file's order.
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members() const;

  /// A member that must be there.
  [[nodiscard]] JsonNode at(std::string_view key) const;
  /// Members that may be absent or null.
  [[nodiscard]] std::optional<JsonNode> find(std::string_view key) const;
  [[nodiscard]] std::optional<double> find_number(std::string_view key) const;
  [[nodiscard]] std::string text_or(std::string_view key, std::string_view fallback = "") const;
  [[nodiscard]] bool boolean_or(std::string_view key, bool fallback) const;
  [[nodiscard]] std::uint64_t count_or(std::string_view key, std::uint64_t fallback) const;
  [[nodiscard]] std::vector<JsonNode> items_of(std::string_view key) const;
  [[nodiscard]] std::vector<std::size_t> counts_of(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts_of(std::string_view key) const;

  /// Refuses an object whose `format` is not `format`, or whose `version` is later than `version`.
  void require_format(std::string_view format, std::uint64_t version) const;

  [[noreturn]] void fail(std::string_view cause) const;
  /// Fails with "expected WHAT, found ...".
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  friend class JsonDocument;
  JsonNode(const JsonDocument& document, const nlohmann::ordered_json& value)
      : document_(&document), value_(&value) {}

  const JsonDocument* document_;
  const nlohmann::ordered_json* value_;
};

/// Parsed JSON, which must outlive its nodes. A byte-order mark is skipped; a key that an object
/// has twice is refused.
class JsonDocument {
 public:
  /// `source` opens each message. It may be empty.
  JsonDocument(std::string_view text, std::string source);
  explicit JsonDocument(const std::filesystem::path& file);
  ~JsonDocument();

  [[nodiscard]] JsonNode root() const { return {*this, *root_}; }

 private:
  friend class JsonNode;
  [[noreturn]] void fail(std::string_view place, std::string_view cause) const;

  std::string source_;
  std::unique_ptr<nlohmann::ordered_json> root_;
};

}  // namespace gpugauge
