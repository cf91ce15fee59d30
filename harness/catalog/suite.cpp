#include "catalog/suite.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "embedded/suites.hpp"
#include "gpugauge/errors.hpp"
#include "report/json_input.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::uint64_t suite_limit_bytes = std::uint64_t{16} << 20U;

/// One value or a list, where text may itself be a comma-separated list, as on the command line.
std::vector<std::string> texts_of(const JsonNode& node) {
  std::vector<std::string> texts;
  for (const JsonNode& item : node.is_list() ? node.items() : std::vector{node}) {
    if (item.is_text()) {
      try {
        for (std::string& piece : comma_separated({item.text()})) texts.push_back(std::move(piece));
      } catch (const BadInput& error) {
        item.fail(error.what());
      }
    } else if (item.is_integer()) {
      texts.push_back(std::to_string(item.integer()));
    } else if (item.is_number()) {
      texts.push_back(fmt::format("{}", item.number()));
    } else {
      item.fail_expecting("text or a number");
    }
  }
  if (texts.empty()) node.fail("the list is empty, and would select nothing");
  return texts;
}

/// People write suites by hand, and a misspelt key would change what runs without a word.
void require_known_keys(const JsonNode& object, const std::vector<std::string>& known) {
  for (const auto& member : object.members()) {
    if (!contains(known, member.first)) object.fail(unknown_name("key", member.first, known));
  }
}

SuiteEntry parse_entry(const JsonNode& node, std::string origin, bool timed) {
  require_known_keys(node, {"workload", "set", "backend", "impl", "timing", "title", "comment"});
  SuiteEntry entry{.origin = std::move(origin),
                   .workload = node.at("workload").text(),
                   .timed = node.boolean_or("timing", timed),
                   .title = node.text_or("title")};
  if (const auto set = node.find("set")) {
    for (const auto& member : set->members()) entry.set[member.first] = texts_of(member.second);
  }
  if (const auto backends = node.find("backend")) entry.backends = texts_of(*backends);
  if (const auto impls = node.find("impl")) entry.impls = texts_of(*impls);
  return entry;
}

}  // namespace

std::vector<std::string> built_in_suite_names() {
  std::vector<std::string> names;
  for (const auto& suite : embedded::suites()) names.emplace_back(suite.first);
  return names;
}

std::vector<SuiteEntry> parse_suite(std::string_view json, const std::string& source) {
  const JsonDocument document(json, source);
  const JsonNode root = document.root();
  root.require_format("gpugauge-suite", 1);
  require_known_keys(root, {"format", "version", "timing", "plugins", "entries", "comment"});
  std::vector<SuiteEntry> entries;
  for (const JsonNode& node : root.at("entries").items()) {
    entries.push_back(parse_entry(node, fmt::format("{}: entries[{}]", source, entries.size()),
                                  root.boolean_or("timing", true)));
  }
  if (entries.empty()) root.at("entries").fail("the list is empty, so there is nothing to run");
  return entries;
}

std::vector<std::string> plugins_of_suite(const std::string& name_or_file) {
  std::error_code ignored;
  if (embedded::suites().contains(name_or_file) ||
      !std::filesystem::is_regular_file(name_or_file, ignored)) {
    return {};
  }
  const JsonDocument document(read_file(name_or_file, suite_limit_bytes), name_or_file);
  document.root().require_format("gpugauge-suite", 1);
  std::vector<std::string> plugins;
  for (const JsonNode& plugin : document.root().items_of("plugins")) {
    plugins.push_back(std::filesystem::path(name_or_file).parent_path() / plugin.text());
  }
  return plugins;
}

std::vector<SuiteEntry> load_suite(const std::string& name_or_file) {
  const auto built_in = embedded::suites();
  if (built_in.contains(name_or_file)) {
    return parse_suite(built_in.at(name_or_file), "suite " + name_or_file);
  }
  if (name_or_file.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(name_or_file)) {
    throw BadInput(unknown_name("suite", name_or_file, built_in_suite_names()));
  }
  return parse_suite(read_file(name_or_file, suite_limit_bytes), name_or_file);
}

}  // namespace gpugauge
