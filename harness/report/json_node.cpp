#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "report/json_input.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

using Json = nlohmann::ordered_json;

/// Nodes do not carry their place, since only a failure needs it.
std::optional<std::string> path_to(const Json& target, const Json& from) {
  if (&from == &target) return "";
  if (!from.is_structured()) return std::nullopt;
  for (auto child = from.begin(); child != from.end(); ++child) {
    if (const auto rest = path_to(target, *child)) {
      return from.is_object() ? fmt::format(".{}{}", child.key(), *rest)
                              : fmt::format("[{}]{}", std::distance(from.begin(), child), *rest);
    }
  }
  return std::nullopt;
}

std::string describe(const Json& value) {
  if (value.is_string()) return fmt::format("the text '{:.40}'", value.get<std::string>());
  if (value.is_number()) return fmt::format("the number {}", value.get<double>());
  if (value.is_boolean()) return value.get<bool>() ? "true" : "false";
  if (value.is_null()) return "null";
  return value.is_array() ? "a list" : "an object";
}

}  // namespace

bool JsonNode::is_null() const { return value_->is_null(); }
bool JsonNode::is_text() const { return value_->is_string(); }
bool JsonNode::is_number() const { return value_->is_number(); }
bool JsonNode::is_list() const { return value_->is_array(); }
bool JsonNode::is_object() const { return value_->is_object(); }

bool JsonNode::is_integer() const {
  if (!value_->is_number_unsigned()) return value_->is_number_integer();
  return value_->get<std::uint64_t>() <= std::numeric_limits<std::int64_t>::max();
}

bool JsonNode::boolean() const {
  if (!value_->is_boolean()) fail_expecting("true or false");
  return value_->get<bool>();
}

const std::string& JsonNode::text() const {
  if (!is_text()) fail_expecting("text");
  return value_->get_ref<const std::string&>();
}

double JsonNode::number() const {
  if (!is_number()) fail_expecting("a number");
  return value_->get<double>();
}

std::int64_t JsonNode::integer() const {
  if (!is_integer()) fail_expecting("a whole number");
  return value_->get<std::int64_t>();
}

std::uint64_t JsonNode::count() const {
  if (value_->is_number_unsigned()) return value_->get<std::uint64_t>();
  const double real = is_number() ? number() : -1;
  if (real < 0 || real >= 0x1p64 || real != std::floor(real)) {
    fail_expecting("a whole number from 0");
  }
  return static_cast<std::uint64_t>(real);
}

std::size_t JsonNode::choice(const std::vector<std::string>& names) const {
  const auto name = std::find(names.begin(), names.end(), text());
  if (name == names.end()) fail(unknown_name("value", text().substr(0, 40), names));
  return static_cast<std::size_t>(name - names.begin());
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_list()) fail_expecting("a list");
  std::vector<JsonNode> nodes;
  nodes.reserve(value_->size());
  for (const Json& item : *value_) nodes.push_back({*document_, item});
  return nodes;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  if (!is_object()) fail_expecting("an object");
  std::vector<std::pair<std::string, JsonNode>> nodes;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    nodes.emplace_back(member.key(), JsonNode(*document_, *member));
  }
  return nodes;
}

JsonNode JsonNode::at(std::string_view key) const {
  if (!is_object()) fail_expecting("an object");
  const auto member = value_->find(key);
  if (member == value_->end()) fail(fmt::format("'{}' is missing", key));
  return {*document_, *member};
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  if (!is_object()) fail_expecting("an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonNode(*document_, *member);
}

std::optional<double> JsonNode::find_number(std::string_view key) const {
  const auto member = find(key);
  return member ? std::optional(member->number()) : std::nullopt;
}

std::string JsonNode::text_or(std::string_view key, std::string_view fallback) const {
  const auto member = find(key);
  return member ? member->text() : std::string(fallback);
}

bool JsonNode::boolean_or(std::string_view key, bool fallback) const {
  const auto member = find(key);
  return member ? member->boolean() : fallback;
}

std::uint64_t JsonNode::count_or(std::string_view key, std::uint64_t fallback) const {
  const auto member = find(key);
  return member ? member->count() : fallback;
}

std::vector<JsonNode> JsonNode::items_of(std::string_view key) const {
  const auto member = find(key);
  return member ? member->items() : std::vector<JsonNode>();
}

std::vector<std::size_t> JsonNode::counts_of(std::string_view key) const {
  std::vector<std::size_t> counts;
  for (const JsonNode& item : items_of(key)) counts.push_back(item.count());
  return counts;
}

std::vector<std::string> JsonNode::texts_of(std::string_view key) const {
  std::vector<std::string> texts;
  for (const JsonNode& item : items_of(key)) texts.push_back(item.text());
  return texts;
}

void JsonNode::require_format(std::string_view format, std::uint64_t version) const {
  if (!is_object() || !find("format")) {
    fail(fmt::format(R"(this is not a {0}: it has no "format": "{0}")", format));
  }
  if (at("format").text() != format) at("format").fail_expecting(fmt::format("'{}'", format));
  const std::uint64_t found = at("version").count();
  if (found == 0) at("version").fail("versions start at 1");
  if (found > version) {
    at("version").fail(
        fmt::format("version {} is later than this gpugauge reads (version {}); use a newer one",
                    found, version));
  }
}

void JsonNode::fail(std::string_view cause) const {
  document_->fail(path_to(*value_, *document_->root_).value_or(""), cause);
}

void JsonNode::fail_expecting(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, describe(*value_)));
}

}  // namespace gpugauge
