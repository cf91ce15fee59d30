#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "catalog/values.hpp"
#include "cli/machine_commands.hpp"
#include "supervise/survey.hpp"

namespace gpugauge {
namespace {

using Json = nlohmann::ordered_json;

struct ListArguments {
  Selection selection;
  MeasureOptions options;
  bool json = false;
};

Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json workload_json(const Registry& registry, const Workload& workload) {
  Json json{{"name", workload.name},
            {"summary", workload.summary},
            {"takes_input", static_cast<bool>(workload.inspect_input)},
            {"parameters", Json::array()},
            {"implementations", Json::array()}};
  for (const Parameter& parameter : workload.parameters) {
    json["parameters"].push_back({{"name", parameter.name},
                                  {"default", json_of(parameter.default_value)},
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
    for (const Workload& workload : registry.workloads)
      workloads.push_back(workload_json(registry, workload));
    print_json({{"workloads", workloads}, {"suites", built_in_suite_names()}});
    return;
  }
  for (const Workload& workload : registry.workloads) print_workload(registry, workload);
  fmt::print("Suites: {}\n", fmt::join(built_in_suite_names(), ", "));
}

void list_cases(const std::vector<Case>& cases, bool as_json) {
  if (!as_json) {
    for (const Case& each : cases) fmt::print("{}  {}\n", each.blank.name, each.blank.device);
    return;
  }
  Json list = Json::array();
  for (const auto& [blank, timed] : cases) {
    Json params = Json::object();
    for (const auto& [name, value] : blank.params) params[name] = json_of(value);
    list.push_back({{"case", blank.name},
                    {"workload", blank.workload},
                    {"params", params},
                    {"backend", blank.backend},
                    {"impl", blank.impl},
                    {"device", blank.device},
                    {"timed", timed}});
  }
  print_json({{"cases", list}});
}

int list(const ListArguments& arguments) {
  const Catalog catalog = load_catalog(arguments.options.plugins);
  if (arguments.selection == Selection{}) {
    list_workloads(catalog.registry, arguments.json);
    return exit_ok;
  }
  const SelectedProblems problems = select_problems(catalog, arguments.selection);
  const Survey survey =
      survey_machine(catalog, arguments.options, arguments.selection.devices, /*in_process=*/false);
  list_cases(select_cases(catalog.registry, survey, problems, arguments.selection, std::nullopt),
             arguments.json);
  return exit_ok;
}

}  // namespace

Command list_command() {
  return {"list",
          "Workloads, parameters and implementations; with a selection, its cases",
          {"gpugauge list", "gpugauge list --suite classic --device cpu"},
          [](Flags& flags) -> Action {
            const auto arguments = std::make_shared<ListArguments>();
            declare_selection(flags, arguments->selection);
            declare_plugins(flags, arguments->options.plugins);
            flags.flag("--json", arguments->json, "Print JSON");
            return [arguments] { return list(*arguments); };
          }};
}

}  // namespace gpugauge
