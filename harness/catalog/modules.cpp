#include "catalog/modules.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "catalog/program.hpp"
#include "catalog/values.hpp"
#include "report/json_input.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

/// Modules stay loaded for good: the registry's functions live in them.
void load_module(const fs::path& file, Registry& registry) {
  // An absolute path keeps dlopen from searching.
  void* module = dlopen(fs::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw BadInput(dlerror());
  const auto interface_of =
      reinterpret_cast<std::uint32_t (*)()>(dlsym(module, "gpugauge_binary_interface"));
  const auto register_into =
      reinterpret_cast<void (*)(Registry&)>(dlsym(module, "gpugauge_register"));
  if (interface_of == nullptr || register_into == nullptr) {
    throw BadInput(fmt::format("{} is not a gpugauge module: it has no GPUGAUGE_MODULE entry point",
                               file.string()));
  }
  if (interface_of() != binary_interface) {
    throw BadInput(fmt::format(
        "{} was built for binary interface {}, and this gpugauge has {}: rebuild it against this "
        "installation",
        file.string(), interface_of(), binary_interface));
  }
  register_into(registry);
}

std::vector<std::string> listed_in(const JsonNode& entry, const char* key) {
  std::vector<std::string> names = split(entry.text_or(key), ',');
  std::erase(names, "");
  return names;
}

bool is_needed(const std::string& backend, const std::vector<std::string>& workloads,
               const Needs& needs) {
  const auto is_selected = [&](const std::string& name) { return contains(needs.workloads, name); };
  return (needs.backends.empty() || contains(needs.backends, backend)) &&
         (needs.workloads.empty() || workloads.empty() ||
          std::ranges::any_of(workloads, is_selected));
}

void load_built_in(Catalog& catalog, const Needs& needs) {
  const fs::path& folder = this_program().module_folder;
  const JsonDocument list(folder / "modules.json");
  for (const JsonNode& entry : list.root().items()) {
    Unavailable missing{entry.at("what").text(), entry.text_or("why"), entry.at("cure").text()};
    const std::vector<std::string> parts = split(missing.what, '/');
    const bool is_part_of_backend = parts.size() > 1;
    const std::vector<std::string> workloads = listed_in(entry, "workloads");
    try {
      if (entry.find("file") && (!is_part_of_backend || is_needed(parts[0], workloads, needs))) {
        load_module(folder / entry.at("file").text(), catalog.registry);
      }
    } catch (const BadInput& error) {
      missing.why = error.what();
      if (!is_part_of_backend) catalog.broken.push_back(missing);
    }
    if (missing.why.empty()) continue;
    catalog.unavailable.push_back(missing);
    if (is_part_of_backend) catalog.workloads_of_absent_part[missing.what] = workloads;
    catalog.absent_backends_run[missing.what] = listed_in(entry, "runs");
    std::ranges::move(listed_in(entry, "implementations"),
                      std::back_inserter(catalog.absent_implementations));
  }
}

/// Modules go first, since a bench file may use their workloads and backends.
Registry load_plugins(const std::vector<std::string>& plugins, const BenchFiles& bench_files,
                      Catalog& catalog) {
  Registry added;
  for (const std::string& plugin : plugins) {
    if (!is_bench_file(plugin)) load_module(plugin, added);
  }
  for (const std::string& plugin : plugins) {
    if (is_bench_file(plugin)) {
      bench_files.at(plugin).add(catalog, added);
      std::ranges::copy(bench_files.at(plugin).files, std::back_inserter(catalog.plugin_files));
    } else {
      catalog.plugin_files.push_back({fs::path(plugin).filename().string(), file_sha256(plugin)});
    }
  }
  return added;
}

/// These names become parts of case names, and values of comma-separated flags.
void require_plain_name(const std::string& name) {
  if (name.empty() || name.find_first_of("/,=@ \t\n") != std::string::npos) {
    throw BadInput(
        fmt::format("a module registers the name '{}': a name is not empty, and has no blank, '/', "
                    "',', '=' or '@'",
                    name));
  }
}

void validate(const Registry& registry) {
  std::set<std::string> seen;
  const auto require_new = [&seen](const std::string& name, const std::string& described) {
    require_plain_name(name);
    if (!seen.insert(described).second) {
      throw BadInput(fmt::format("the {} is registered twice: give one another name", described));
    }
  };
  for (const Workload& workload : registry.workloads) {
    require_new(workload.name, "workload " + workload.name);
    for (const Parameter& parameter : workload.parameters) {
      require_new(parameter.name, fmt::format("parameter {}.{}", workload.name, parameter.name));
      for (const std::string& choice : parameter.choices) require_plain_name(choice);
    }
  }
  for (const Backend& backend : registry.backends) {
    require_new(backend.name, "backend " + backend.name);
  }
  for (const Implementation& each : registry.implementations) {
    require_new(each.name,
                fmt::format("implementation {}/{}/{}", each.workload, each.backend, each.name));
  }
}

/// A plug-in's name wins, since it may have had it before a built-in one came to use it.
void add_plugins(Catalog& catalog, Registry plugins) {
  Registry& built_in = catalog.registry;
  const auto note = [&](const std::string& described) {
    catalog.notes.push_back(fmt::format("your {} replaces the built-in one", described));
  };
  for (const Workload& added : plugins.workloads) {
    const auto is_replaced = [&](const Workload& own) { return own.name == added.name; };
    if (std::erase_if(built_in.workloads, is_replaced) == 0) continue;
    note("workload " + added.name);
    std::erase_if(built_in.implementations,
                  [&](const Implementation& own) { return own.workload == added.name; });
  }
  for (const Implementation& added : plugins.implementations) {
    const auto is_replaced = [&](const Implementation& own) {
      return std::tie(own.workload, own.backend, own.name) ==
             std::tie(added.workload, added.backend, added.name);
    };
    if (std::erase_if(built_in.implementations, is_replaced) == 0) continue;
    note(fmt::format("implementation {}/{}/{}", added.workload, added.backend, added.name));
  }
  const auto append = [&](auto& added) {
    for (auto& each : added) built_in.add(std::move(each));
  };
  append(plugins.workloads);
  append(plugins.backends);
  append(plugins.implementations);
  append(plugins.libraries);
  append(plugins.compilers);
  append(plugins.matrix_probes);
  append(plugins.profilers);
}

/// A misspelt workload or backend would otherwise leave a user's kernel out in silence.
void require_place_for(const Implementation& implementation, const Catalog& catalog) {
  const std::vector<std::string> known =
      names_of(find_workload(catalog, implementation.workload).parameters);
  for (const std::string& honoured : implementation.honours) {
    const std::string name = split(honoured, '=').front();
    if (!contains(known, name)) throw BadInput(unknown_name("parameter", name, known));
  }
  std::vector<std::string> backends = names_of(catalog.registry.backends);
  for (const Unavailable& missing : catalog.unavailable) {
    if (missing.what == implementation.backend) return;
  }
  if (!contains(backends, implementation.backend)) {
    throw BadInput(unknown_name("backend", implementation.backend, std::move(backends)));
  }
}

}  // namespace

Catalog load_catalog(const std::vector<std::string>& plugins, const BenchFiles& bench_files,
                     const Needs& needs) {
  Catalog catalog;
  load_built_in(catalog, needs);
  const Registry from_plugins = load_plugins(plugins, bench_files, catalog);
  catalog.plugin_implementations = from_plugins.implementations.size();
  add_plugins(catalog, from_plugins);
  for (const Implementation& added : from_plugins.implementations) {
    with_context("the plug-in's implementation " + added.name,
                 [&] { require_place_for(added, catalog); });
  }
  validate(catalog.registry);
  return catalog;
}

const Workload& find_workload(const Catalog& catalog, const std::string& name) {
  for (const Workload& workload : catalog.registry.workloads) {
    if (workload.name == name) return workload;
  }
  std::string message = unknown_name("workload", name, names_of(catalog.registry.workloads));
  for (const Unavailable& missing : catalog.broken) message += "; " + explain(missing);
  throw BadInput(message);
}

const Implementation& find_implementation(const Catalog& catalog, const Case& each) {
  for (const Implementation& it : catalog.registry.implementations) {
    if (it.workload == each.workload && it.backend == each.backend && it.name == each.impl) {
      return it;
    }
  }
  throw std::runtime_error("its module no longer loads");
}

bool is_from_plugin(const Catalog& catalog, const Implementation& implementation) {
  return std::cmp_less_equal(
      std::to_address(catalog.registry.implementations.end()) - &implementation,
      catalog.plugin_implementations);
}

void require_honoured(const Workload& workload, const Implementation& implementation,
                      const Params& params) {
  const std::vector<std::string>& listed = implementation.honours;
  for (const Parameter& parameter : workload.parameters) {
    if (!params.has(parameter.name)) continue;
    const std::string value = value_text(params.at(parameter.name));
    const std::string assignment = parameter.name + "=" + value;
    const bool lists_values = std::any_of(listed.begin(), listed.end(), [&](const std::string& it) {
      return it.starts_with(parameter.name + "=");
    });
    // A name alone cannot vouch for values that were added after it was listed.
    const bool is_implied = !lists_values && !contains(parameter.opt_in, value) &&
                            (listed.empty() || contains(listed, parameter.name) ||
                             value == value_text(parameter.default_value));
    if (!is_implied && !contains(listed, assignment)) {
      throw Unsupported("it does not take " + assignment);
    }
  }
}

std::string explain(const Unavailable& missing) {
  return fmt::format("{} is unavailable: {}{}", missing.what, missing.why,
                     missing.cure.empty() ? "" : ". Fix: " + missing.cure);
}

}  // namespace gpugauge
