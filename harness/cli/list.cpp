#include <fmt/format.h>

#include "catalog/cases.hpp"
#include "catalog/values.hpp"
#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "report/json_output.hpp"
#include "supervise/supervisor.hpp"

namespace gpugauge {
namespace {

void print_json(const Json& json) { fmt::print("{}\n", json_text(json, 2)); }

Json workload_json(const Registry& registry, const Workload& workload) {
  Json json{{"name", workload.name},
            {"summary", workload.summary},
            {"takes_input", static_cast<bool>(workload.inspect_input)},
            {"parameters", Json::array()},
            {"implementations", Json::array()}};
  for (const Parameter& parameter : workload.parameters) {
    json["parameters"].push_back({{"name", parameter.name},
                                  {"default", value_json(parameter.default_value)},
                                  {"main", parameter.main},
                                  {"choices", parameter.choices},
                                  {"help", parameter.help}});
  }
  for (const Implementation& each : registry.implementations) {
    if (each.workload != workload.name) continue;
    json["implementations"].push_back(
        {{"name", each.name}, {"backend", each.backend}, {"summary", each.summary}});
  }
  return json;
}

void print_workload(const Registry& registry, const Workload& workload) {
  fmt::print("{}: {}\n", workload.name, workload.summary);
  for (const Parameter& parameter : workload.parameters) {
    fmt::print(
        "  {:<22}{}{}\n", parameter.name + "=" + value_text(parameter.default_value),
        parameter.help,
        parameter.choices.empty() ? "" : fmt::format(" [{}]", fmt::join(parameter.choices, ", ")));
  }
  for (const Implementation& each : registry.implementations) {
    if (each.workload == workload.name) {
      fmt::print("    {:<20}{}\n", each.backend + "/" + each.name, each.summary);
    }
  }
  fmt::print("\n");
}

void list_workloads(const Registry& registry, bool as_json) {
  if (as_json) {
    Json workloads = Json::array();
    for (const Workload& workload : registry.workloads) {
      workloads.push_back(workload_json(registry, workload));
    }
    print_json({{"workloads", workloads}, {"suites", built_in_suite_names()}});
    return;
  }
  for (const Workload& workload : registry.workloads) print_workload(registry, workload);
  fmt::print("Suites: {}\n", fmt::join(built_in_suite_names(), ", "));
}

void list_cases(const std::vector<SelectedCase>& cases, bool as_json) {
  if (!as_json) {
    for (const SelectedCase& each : cases) fmt::print("{}  {}\n", each.name, each.device);
    return;
  }
  Json list = Json::array();
  for (const SelectedCase& each : cases) {
    list.push_back(json_of(each));
    list.back()["timed"] = each.timed;
  }
  print_json({{"cases", list}});
}

struct List {
  Selection selection;
  ProcessOptions options;
  bool json = false;

  void declare(Flags& flags) {
    declare_selection(flags, selection);
    declare_plugins(flags, options.plugins);
    flags.flag("--json", json, "Print JSON");
  }

  [[nodiscard]] int run() {
    add_selected_plugins(selection, options.plugins);
    const Catalog catalog = Processes(options).load_catalog(selection);
    for (const std::string& note : catalog.notes) tell("gpugauge: " + note);
    if (selection == Selection{}) {
      list_workloads(catalog.registry, json);
      return exit_ok;
    }
    const SelectedProblems problems = select_problems(catalog, selection);
    for (const std::string& warning : problems.warnings) tell("gpugauge: warning: " + warning);
    const Survey survey = DeviceFinder(catalog, options, selection.devices).survey();
    list_cases(select_cases(catalog, survey, problems, selection, std::nullopt), json);
    return exit_ok;
  }
};

}  // namespace

Command list_command() {
  return {"list",
          "Workloads, parameters and implementations; with a selection, its cases",
          {"gpugauge list", "gpugauge list --suite classic --device cpu"},
          declare_options<List>};
}

}  // namespace gpugauge
