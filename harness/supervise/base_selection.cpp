#include "supervise/base_selection.hpp"

#include "catalog/program.hpp"
#include "report/json_input.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

Json text_or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

std::optional<std::string> optional_text(const JsonNode& node, const char* key) {
  const auto found = node.find(key);
  return found ? std::optional(found->text()) : std::nullopt;
}

/// Returns whether any is left. An empty list would select everything.
template <class Lacks>
bool drop_what_is_lacking(std::vector<std::string>& names, const Lacks& lacks) {
  return std::erase_if(names, lacks) == 0 || !names.empty();
}

std::vector<SelectedCase> cases_in_base(const Catalog& catalog, Selection selection,
                                        const JsonNode& request) {
  const auto is_not_in = [](const auto& known) {
    return [names = names_of(known)](const std::string& name) { return !contains(names, name); };
  };
  if (selection.suite && selection.workloads.empty()) {
    for (const SuiteEntry& entry : load_suite(*selection.suite)) {
      selection.workloads.push_back(entry.workload);
    }
  }
  // Without a parameter that is new, the base's cases have other names, and so count as missing.
  std::erase_if(selection.sets, [&](const std::string& text) {
    const std::string key = split(split(text, '=').front(), '.').back();
    return std::ranges::none_of(catalog.registry.workloads, [&](const Workload& it) {
      return (selection.workloads.empty() || contains(selection.workloads, it.name)) &&
             contains(names_of(it.parameters), key);
    });
  });
  if (!drop_what_is_lacking(selection.workloads, is_not_in(catalog.registry.workloads)) ||
      !drop_what_is_lacking(selection.impls, is_not_in(catalog.registry.implementations))) {
    return {};
  }
  try {
    return select_cases(catalog, parse_survey(request.at("survey").text()),
                        select_problems(catalog, selection), selection,
                        settings_from(request.at("settings")).shard);
  } catch (const BadInput& error) {
    if (!std::string_view(error.what()).starts_with("nothing to run")) throw;
    return {};
  }
}

}  // namespace

bool narrow_to_folder(const std::string& folder, Selection& selection,
                      std::vector<std::string>& plugins) {
  namespace fs = std::filesystem;
  const std::shared_ptr<void> way_back(
      nullptr, [start = fs::current_path()](void* /*nothing*/) { fs::current_path(start); });
  fs::current_path(folder);
  const auto is_missing = [](const std::string& file) { return !fs::exists(file); };
  std::erase_if(plugins, is_missing);
  const bool has_workloads = drop_what_is_lacking(
      selection.workloads,
      [&](const std::string& name) { return is_bench_file(name) && is_missing(name); });
  if (!has_workloads) return false;
  add_selected_plugins(selection, plugins);
  return true;
}

BaseSelection select_in_base(Runner& runner, const Selection& selection, const Survey& survey,
                             const std::optional<Shard>& shard) {
  const Json request = {{"workloads", selection.workloads},
                        {"suite", text_or_null(selection.suite)},
                        {"sets", selection.sets},
                        {"input", text_or_null(selection.input)},
                        {"devices", selection.devices},
                        {"impls", comma_separated(selection.impls)},
                        {"filter", text_or_null(selection.filter)},
                        {"survey", survey_json(survey)},
                        {"settings", json_of(Settings{.shard = shard})}};
  const JsonDocument reply(runner.ask(json_text({{"select", request}})), "");
  BaseSelection base{.plugin_files = settings_from(reply.root().at("settings")).plugins};
  for (const JsonNode& each : reply.root().items_of("cases")) {
    base.cases.push_back({case_from(each), each.at("timed").boolean()});
  }
  return base;
}

bool is_base_selection(std::string_view request) { return request.starts_with(R"({"select":)"); }

std::string answer_base_selection(const Catalog& catalog, const BenchFiles& bench_files,
                                  std::string_view text) {
  const JsonDocument document(text, "");
  const JsonNode request = document.root().at("select");
  Selection selection{request.texts_of("workloads"),   optional_text(request, "suite"),
                      request.texts_of("sets"),        optional_text(request, "input"),
                      request.texts_of("devices"),     request.texts_of("impls"),
                      optional_text(request, "filter")};
  expand_bench_files(selection, bench_files);
  const std::vector<SelectedCase> cases = cases_in_base(catalog, selection, request);
  const auto case_json = [](const SelectedCase& each) {
    Json json = json_of(each);
    json["host"] = each.host;
    json["timed"] = each.timed;
    return json;
  };
  return json_text({{"cases", json_list(cases, case_json)},
                    {"settings", json_of(Settings{.plugins = catalog.plugin_files})}});
}

}  // namespace gpugauge
