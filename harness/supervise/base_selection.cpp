#include "supervise/base_selection.hpp"

#include <set>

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
  } catch (const NothingToRun&) {
    return {};
  }
}

/// A workload and the name of one of its implementations.
using Offer = std::pair<std::string, std::string>;

std::set<Offer> offers_of(const Catalog& catalog) {
  std::set<Offer> offers;
  for (const Implementation& each : catalog.registry.implementations) {
    if (is_from_plugin(catalog, each)) offers.emplace(each.workload, each.name);
  }
  return offers;
}

std::set<Offer> offers_from(const JsonNode& request, const char* key) {
  std::set<Offer> offers;
  for (const JsonNode& each : request.items_of(key)) {
    offers.emplace(each.at("workload").text(), each.at("impl").text());
  }
  return offers;
}

Json offers_json(const std::set<Offer>& offers) {
  return json_list(offers, [](const Offer& it) {
    return Json{{"workload", it.first}, {"impl", it.second}};
  });
}

/// What the change has dropped, where something that it adds and selects may be that, renamed.
std::set<Offer> perhaps_renamed(const Catalog& base, const JsonNode& request) {
  const std::set<Offer> before = offers_of(base);
  const std::set<Offer> now = offers_from(request, "offered");
  const std::vector<std::string> workloads_now = request.texts_of("offered_workloads");
  const std::vector<std::string> workloads_before = names_of(base.registry.workloads);
  std::set<Offer> dropped;
  for (const Offer& added : offers_from(request, "selected")) {
    if (!now.contains(added) || before.contains(added)) continue;
    const bool is_new_workload = !contains(workloads_before, added.first);
    for (const Offer& old : before) {
      if (is_new_workload ? !contains(workloads_now, old.first)
                          : old.first == added.first && !now.contains(old)) {
        dropped.insert(old);
      }
    }
  }
  return dropped;
}

/// A selection that follows a rename meets nothing in the base, and would let any change through.
/// So the base also runs the old name, which the gate then finds missing.
void add_renamed(const Catalog& catalog, const Selection& selection, const JsonNode& request,
                 std::vector<SelectedCase>& cases) {
  for (const Offer& old : perhaps_renamed(catalog, request)) {
    const auto is_it = [&](const Case& it) { return Offer(it.workload, it.impl) == old; };
    if (std::ranges::any_of(cases, is_it)) continue;
    const Selection by_old_name{{old.first},       std::nullopt, selection.sets, selection.input,
                                selection.devices, {old.second}, std::nullopt};
    std::ranges::move(cases_in_base(catalog, by_old_name, request), std::back_inserter(cases));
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
                             const std::optional<Shard>& shard, const Catalog& own_catalog,
                             const std::vector<SelectedCase>& own_cases) {
  std::set<Offer> selected;
  for (const Case& each : own_cases) selected.emplace(each.workload, each.impl);
  const Json request = {{"workloads", selection.workloads},
                        {"suite", text_or_null(selection.suite)},
                        {"sets", selection.sets},
                        {"input", text_or_null(selection.input)},
                        {"devices", selection.devices},
                        {"impls", comma_separated(selection.impls)},
                        {"filter", text_or_null(selection.filter)},
                        {"offered_workloads", names_of(own_catalog.registry.workloads)},
                        {"offered", offers_json(offers_of(own_catalog))},
                        {"selected", offers_json(selected)},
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
  std::vector<SelectedCase> cases = cases_in_base(catalog, selection, request);
  add_renamed(catalog, selection, request, cases);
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
