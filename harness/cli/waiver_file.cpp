#include "cli/waiver_file.hpp"

#include <ctime>

#include "cli/shared_flags.hpp"
#include "report/json_input.hpp"
#include "support/dates.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// A misspelt "rules" or "until" would waive more than was meant.
void require_known_keys(const JsonNode& node, const std::vector<std::string>& known) {
  for (const auto& [key, value] : node.members()) {
    if (!contains(known, key)) node.fail(unknown_name("key", key, known));
  }
}

/// `parse(text)`, with the node's place before any complaint.
template <class Parse>
auto parse_text_of(const JsonNode& node, const Parse& parse) {
  const std::string& text = node.text();
  try {
    return parse(text);
  } catch (const BadInput& error) {
    node.fail(error.what());
  }
}

Waiver waiver_from(const JsonNode& node) {
  require_known_keys(node, {"case", "rules", "max_slowdown", "why", "until"});
  Waiver waiver{.pattern = node.at("case").text(), .why = node.at("why").text()};
  if (trimmed(waiver.why).empty()) node.at("why").fail("say why this is waived");
  waiver.matches =
      parse_text_of(node.at("case"), [](const std::string& text) { return name_filter(text); });
  if (const auto rules = node.find("rules")) {
    for (const JsonNode& rule : rules->items()) {
      waiver.rules.push_back(waivable_rules().at(rule.choice(waivable_rules())));
    }
    if (waiver.rules.empty()) rules->fail("name a rule, or leave the list out to waive them all");
  }
  if (const auto most = node.find("max_slowdown")) {
    waiver.max_slowdown = parse_text_of(
        *most, [](const std::string& text) { return parse_percentage("the threshold", text); });
  }
  if (const auto until = node.find("until")) {
    const auto last_second = parse_instant(until->text() + "T23:59:59Z");
    if (!last_second) until->fail_expecting("a date such as 2027-06-30");
    waiver.until = until->text();
    waiver.expired = std::time(nullptr) > *last_second;
  }
  return waiver;
}

}  // namespace

std::vector<Waiver> read_waivers(const std::filesystem::path& file) {
  const JsonDocument document(file);
  const JsonNode root = document.root();
  root.require_format("gpugauge-waivers", 1);
  require_known_keys(root, {"format", "version", "waivers"});
  std::vector<Waiver> waivers;
  for (const JsonNode& node : root.at("waivers").items()) waivers.push_back(waiver_from(node));
  return waivers;
}

}  // namespace gpugauge
