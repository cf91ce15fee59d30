#include "catalog/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "catalog/modules.hpp"
#include "catalog/problems.hpp"
#include "catalog/values.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// The values of each parameter, in the workload's order. Their product is an entry's problems.
using Axes = std::vector<std::vector<TypedValue>>;

std::vector<TypedValue> parse_axis(const Workload& workload, const Parameter& parameter,
                                   const std::vector<std::string>& texts) {
  std::vector<TypedValue> axis;
  for (const std::string& text : texts) {
    const auto values = with_context(fmt::format("{} {}={}", workload.name, parameter.name, text),
                                     [&] { return parse_values(parameter, text); });
    axis.insert(axis.end(), values.begin(), values.end());
  }
  return axis;
}

/// A default written as `1` for a real parameter is still a real.
Value default_of(const Parameter& parameter) {
  const auto* integer = std::get_if<std::int64_t>(&parameter.default_value);
  if (integer == nullptr || parameter.kind == ParameterKind::integer) {
    return parameter.default_value;
  }
  if (parameter.kind == ParameterKind::real) return static_cast<double>(*integer);
  return std::to_string(*integer);
}

Axes axes_of(const Workload& workload, const SuiteEntry& entry, const InputDescription& input) {
  const std::vector<std::string> known = names_of(workload.parameters);
  for (const auto& [key, values] : entry.set) {
    if (!contains(known, key)) {
      throw BadInput(unknown_name(workload.name + " parameter", key, known));
    }
  }
  Axes axes;
  for (const Parameter& parameter : workload.parameters) {
    const std::string& name = parameter.name;
    if (input.fixed.has(name)) {
      axes.push_back({input.fixed.at(name)});
    } else if (entry.set.contains(name)) {
      axes.push_back(parse_axis(workload, parameter, entry.set.at(name)));
    } else {
      axes.push_back({input.defaults.has(name) ? input.defaults.at(name) : default_of(parameter)});
    }
  }
  return axes;
}

/// The size of the product, held just past the limit so that it cannot overflow.
std::size_t combinations(const Axes& axes) {
  std::size_t count = 1;
  for (const auto& axis : axes) count = std::min(count * axis.size(), max_cases + 1);
  return count;
}

/// One element of the product. The last parameter varies fastest.
Params params_at(const Workload& workload, const Axes& axes, std::size_t index,
                 const InputDescription& input) {
  std::vector<const TypedValue*> chosen(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; index /= axes[i].size()) {
    chosen[i] = &axes[i][index % axes[i].size()];
  }
  Params all;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto* value = std::get_if<Value>(chosen[i]);
    all.set(workload.parameters[i].name, value != nullptr ? *value : Value(std::int64_t{1}));
  }
  if (!input.digest.empty()) all.set("input", input.digest);

  Params params;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Parameter& parameter = workload.parameters[i];
    if (parameter.applies && !parameter.applies(all)) continue;
    const auto* size = std::get_if<ByteSize>(chosen[i]);
    params.set(parameter.name, size != nullptr
                                   ? count_that_fits(parameter, *size, parameter.unit_bytes(all))
                                   : all.at(parameter.name));
  }
  if (!input.digest.empty()) params.set("input", input.digest);
  return params;
}

InputDescription inspect_input(const Catalog& catalog, const Workload& workload,
                               const Selection& selection) {
  if (!selection.input) return {};
  if (!workload.inspect_input) {
    std::vector<std::string> readers;
    for (const Workload& other : catalog.registry.workloads) {
      if (other.inspect_input) readers.push_back(other.name);
    }
    throw BadInput(fmt::format("{} takes no --input; name a workload that does: {}", workload.name,
                               fmt::join(readers, ", ")));
  }
  namespace fs = std::filesystem;
  if (std::error_code ignored;
      fs::exists(*selection.input, ignored) && !fs::is_regular_file(*selection.input)) {
    throw BadInput(fmt::format("--input {} is not a regular file, which every round can read again",
                               *selection.input));
  }
  InputDescription input = workload.inspect_input(*selection.input);
  const Assignments overrides = overrides_for(workload, selection.sets);
  for (const Parameter& parameter : workload.parameters) {
    if (!input.fixed.has(parameter.name) || !overrides.contains(parameter.name)) continue;
    const Value& fixed = input.fixed.at(parameter.name);
    if (parse_axis(workload, parameter, overrides.at(parameter.name)) !=
        std::vector<TypedValue>{fixed}) {
      throw BadInput(fmt::format("{} has {}={}, which --set cannot change", *selection.input,
                                 parameter.name, value_text(fixed)));
    }
  }
  return input;
}

}  // namespace

Parameter fuzz_parameter() {
  return {
      .name = "fuzz",
      .kind = ParameterKind::choice,
      .default_value = "none",
      .help = "awkward values or addresses for the inputs",
      .choices = {"none", "large", "tiny", "shifted", "negative", "ties", "sparse", "unaligned"},
      .applies = [](const Params& all) { return all.text("fuzz") != "none"; }};
}

bool takes_fuzz(const Workload& workload) {
  return !workload.parameters.empty() && workload.parameters.back().name == "fuzz" &&
         workload.parameters.back().choices == fuzz_parameter().choices;
}

void require_within_case_limit(std::size_t count) {
  if (count > max_cases) {
    throw BadInput(fmt::format("the selection has more than {} cases: narrow it", max_cases));
  }
}

std::string problem_name(const Workload& workload, const Params& params) {
  std::vector<std::string> shown;
  for (const Parameter& parameter : workload.parameters) {
    if (!params.has(parameter.name)) continue;
    const Value& value = params.at(parameter.name);
    if (parameter.main || value != default_of(parameter)) {
      shown.push_back(parameter.name + "=" + value_text(value));
    }
  }
  if (params.has("input")) shown.push_back("input=" + params.text("input"));
  return fmt::format("{}/{}", workload.name, fmt::join(shown, ","));
}

SelectedProblems select_problems(const Catalog& catalog, const Selection& selection) {
  if (selection.input && selection.workloads.empty() && !selection.suite) {
    throw BadInput("--input needs the workload that reads it, as in: run WORKLOAD --input FILE");
  }
  SelectedProblems selected{.entries = select_entries(catalog, selection), .problems = {}};
  std::map<std::string, InputDescription> inputs;
  std::vector<Axes> axes;
  std::size_t total = 0;
  for (const SuiteEntry& entry : selected.entries) {
    const Workload& workload = find_workload(catalog, entry.workload);
    if (!inputs.contains(workload.name)) {
      inputs[workload.name] = inspect_input(catalog, workload, selection);
    }
    axes.push_back(with_context(entry.origin,
                                [&] { return axes_of(workload, entry, inputs[workload.name]); }));
    require_within_case_limit(total += combinations(axes.back()));
  }

  std::unordered_map<std::string, std::size_t> index_by_name;
  for (std::size_t entry = 0; entry < axes.size(); ++entry) {
    const Workload& workload = find_workload(catalog, selected.entries[entry].workload);
    for (std::size_t i = 0; i < combinations(axes[entry]); ++i) {
      const Params params = with_context(workload.name, [&] {
        return params_at(workload, axes[entry], i, inputs[workload.name]);
      });
      const std::string name = problem_name(workload, params);
      const auto [place, is_new] = index_by_name.emplace(name, selected.problems.size());
      if (is_new && !workload.is_costly_to_describe) {
        with_context(name, [&] {
          return workload.make_problem({.params = params, .input = selection.input.value_or("")})
              ->buffers();
        });
      }
      if (is_new) selected.problems.push_back({workload.name, params, name, {}});
      selected.problems[place->second].entries.push_back(entry);
    }
  }
  selected.warnings = doubts_about_sets(catalog, selected.entries, selection.sets);
  return selected;
}

}  // namespace gpugauge
