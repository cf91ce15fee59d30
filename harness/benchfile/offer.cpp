#include "benchfile/offer.hpp"

#include <fmt/format.h>

#include "catalog/problems.hpp"
#include "report/report_json.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

Parameter parameter_from(const JsonNode& declared) {
  const JsonNode usual = declared.at("default");
  Parameter parameter{.name = declared.at("name").text(),
                      .main = true,
                      .minimum = std::numeric_limits<double>::lowest()};
  if (usual.is_text()) {
    parameter.kind = ParameterKind::choice;
    parameter.default_value = usual.text();
  } else if (usual.is_integer()) {
    parameter.default_value = usual.integer();
  } else {
    parameter.kind = ParameterKind::real;
    parameter.default_value = usual.number();
  }
  parameter.choices = declared.texts_of("choices");
  return parameter;
}

Workload workload_from(const JsonNode& declared) {
  Workload workload{.name = declared.at("name").text(),
                    .summary = declared.at("summary").text(),
                    .is_costly_to_describe = true,
                    .has_reference_on_device = declared.at("reference_on_device").boolean()};
  for (const JsonNode& parameter : declared.items_of("parameters")) {
    workload.parameters.push_back(parameter_from(parameter));
  }
  if (!contains(names_of(workload.parameters), "fuzz")) {
    workload.parameters.push_back(fuzz_parameter());
  }
  for (const JsonNode& problem : declared.items_of("problems")) {
    workload.problems.emplace_back(problem.at("title").text(), params_from(problem.at("params")));
  }
  workload.make_problem = [number = declared.at("number").count()](const ProblemSpec& spec) {
    return make_bench_problem(number, spec);
  };
  return workload;
}

/// Those that run an implementation's file or library, whether or not they are available here.
std::vector<std::string> backends_for(const JsonNode& declared, const Catalog& catalog,
                                      const Registry& plugins) {
  if (const auto named = declared.find("backend")) return {named->text()};
  std::map<std::string, std::vector<std::string>> all = catalog.absent_backends_run;
  for (const Registry* registry : {&catalog.registry, &plugins}) {
    for (const Backend& backend : registry->backends) all[backend.name] = backend.runs;
  }
  const std::string& needed = declared.at("runs_on").text();
  std::vector<std::string> backends;
  std::vector<std::string> endings;
  for (const auto& [backend, runs] : all) {
    if (contains(runs, needed)) backends.push_back(backend);
    std::ranges::copy_if(runs, std::back_inserter(endings),
                         [](const std::string& each) { return each.starts_with('.'); });
  }
  if (!backends.empty()) return backends;
  throw BadInput(fmt::format("{}: the file's ending is '{}', but it must be one of: {}",
                             declared.at("place").text(), needed, fmt::join(endings, ", ")));
}

void add_offer(const JsonNode& offer, const Catalog& catalog, Registry& plugins) {
  for (const JsonNode& each : offer.items_of("workloads")) plugins.add(workload_from(each));
  for (const JsonNode& each : offer.items_of("implementations")) {
    const Workload* joined = nullptr;
    for (const Registry* registry : {&catalog.registry, &std::as_const(plugins)}) {
      for (const Workload& workload : registry->workloads) {
        if (workload.name == each.at("workload").text()) joined = &workload;
      }
    }
    for (const std::string& backend : backends_for(each, catalog, plugins)) {
      plugins.add(bench_implementation(each, backend, joined, plugins, catalog));
    }
  }
}

}  // namespace

BenchFile bench_file_from(const std::string& offer) {
  const auto document = std::make_shared<const JsonDocument>(offer, "Python's reply");
  const JsonNode root = document->root();
  BenchFile file{.add = [document](const Catalog& catalog, Registry& plugins) {
    add_offer(document->root(), catalog, plugins);
  }};
  for (const JsonNode& each : root.items_of("files")) {
    file.files.push_back({each.at("name").text(), each.at("sha256").text()});
  }
  for (const JsonNode& each : root.items_of("workloads")) {
    file.workloads.push_back(each.at("name").text());
  }
  for (const JsonNode& each : root.items_of("implementations")) {
    const std::string& joined = each.at("workload").text();
    if (!contains(file.workloads, joined)) file.workloads.push_back(joined);
  }
  return file;
}

}  // namespace gpugauge
