#include "cli/run_flags.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "catalog/program.hpp"
#include "catalog/values.hpp"
#include "cli/shared_flags.hpp"
#include "report/report_json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

void parse_setting(const Setting& setting, const std::string& text, std::uint64_t& value) {
  value = parse_count(setting.flag, text, setting.least, setting.most);
}

void parse_setting(const Setting& setting, const std::string& text, std::optional<double>& value) {
  value = with_context(setting.flag, [&] { return parse_real(text); });
  if (*value <= 0) throw BadInput(fmt::format("{}: it must be more than 0", setting.flag));
}

void parse_setting(const Setting& setting, const std::string& text, Cache& value) {
  if (text != "cold" && text != "warm") {
    throw BadInput(
        fmt::format("{}: {}", setting.flag, unknown_name("value", text, {"cold", "warm"})));
  }
  value = text == "cold" ? Cache::cold : Cache::warm;
}

void parse_setting(const Setting& /*setting*/, const std::string& text,
                   std::optional<Shard>& value) {
  const std::vector<std::string> sides = split(text, '/');
  if (sides.size() != 2) throw BadInput(fmt::format("--shard {}: write I/N, with I from 0", text));
  const std::uint64_t count = parse_count("--shard's N", sides[1], 1, max_cases);
  value = {parse_count("--shard's I", sides[0], 0, static_cast<std::int64_t>(count) - 1), count};
}

double parse_duration_s(const std::string& text) {
  for (const auto& [unit, seconds] :
       {std::pair("s", 1), std::pair("m", 60), std::pair("h", 3600)}) {
    if (text.ends_with(unit)) return seconds * parse_number("--soak", text, 0.001, unit);
  }
  throw BadInput(
      fmt::format("--soak {}: write a number and its unit, such as 30s, 10m or 2h", text));
}

std::string with_host_name(std::string path) {
  const std::string placeholder = "{host}";
  const std::string host = host_name();
  for (std::size_t at = path.find(placeholder); at != std::string::npos;
       at = path.find(placeholder, at + host.size())) {
    path.replace(at, placeholder.size(), host);
  }
  return path;
}

/// The random part keeps apart runs that start in the same second.
std::string dated_file_name() {
  return fmt::format("gpugauge-{:%Y%m%d-%H%M%S}-{:04x}.json", fmt::localtime(std::time(nullptr)),
                     std::random_device()() & 0xFFFFU);
}

}  // namespace

void RunFlags::declare_shared(Flags& flags) {
  declare_selection(flags, selection);
  flags.option("--out", "FILE", out,
               "The report; by default a new, dated file. {host} becomes the node's name");
  flags.option("--label", "TEXT", label,
               "The report's name in comparisons; by default the main device's");
  flags.option("--meta", "KEY=VALUE", meta, "Recorded in the report; repeatable");
  for (const Setting& setting : all_settings()) {
    if (setting.value_name != nullptr) {
      const std::string usual = text_of(setting, {});
      flags.option(setting.flag, setting.value_name, values[setting.key],
                   setting.help + (usual.empty() ? "" : "; default " + usual));
    } else if (setting.flag != nullptr) {
      flags.flag(setting.flag, switches[setting.key], setting.help);
    }
  }
  flags.option("--timeout", "SECONDS", timeout_s, "For one case in one round, set-up included");
  declare_plugins(flags, plugins);
}

void RunFlags::declare(Flags& flags) {
  declare_shared(flags);
  flags.option("--artifacts", "DIR", artifacts, "Write each case's input and output here");
  flags.flag("--resume", resume, "Go on with the report at --out");
  flags.option("--fuzz", "KIND,KIND", fuzz,
               "Awkward inputs: large, tiny, shifted, negative, ties, sparse or unaligned");
  flags.option("--soak", "DURATION", soak,
               "Then keep every GPU busy with the cases, and check each call: 30s, 10m, 2h");
  flags.option("--tuned-from", "REPORT", tuned_from,
               "Take each case's tunables from there, without a search");
  flags.option("--against", "DIR", against,
               "Also run the code in this folder, taking turns call by call, as the base");
  flags.option("--base-out", "FILE", base_out,
               "The base's report; by default NAME.base.json for --out NAME.json");
  flags.option("--base-python", "FILE", base_python,
               "With --against: the Python in which the base's packages are installed");
  flags.option("--threshold", "PERCENT", threshold,
               "With --against: the change that must be told from noise; default 5%");
  flags.option("--max-rounds", "N", max_rounds,
               "With --against: rounds are added for unclear cases up to this many; default 12");
}

Settings RunFlags::settings() const {
  Settings settings;
  for (const Setting& setting : all_settings()) {
    if (setting.flag == nullptr) continue;
    const auto apply = [&]<class T>(T Settings::*member) {
      if constexpr (std::is_same_v<T, bool>) {
        settings.*member = settings.*member != switches.at(setting.key);
      } else if constexpr (requires { parse_setting(setting, "", settings.*member); }) {
        if (const auto& text = values.at(setting.key)) {
          parse_setting(setting, *text, settings.*member);
        }
      }
    };
    std::visit(apply, setting.member);
  }
  if (!settings.timing) settings.rounds = 1;
  if (settings.energy && !settings.timing) throw BadInput("--energy cannot go with --no-timing");
  return settings;
}

std::map<std::string, std::string> RunFlags::meta_pairs() const {
  std::map<std::string, std::string> pairs;
  for (const std::string& typed : meta) {
    const std::string pair = as_utf8(typed);
    const std::size_t sign = pair.find('=');
    const std::string key(trimmed(std::string_view(pair).substr(0, sign)));
    if (sign == std::string::npos || key.empty()) {
      throw BadInput(fmt::format("--meta {}: write KEY=VALUE", pair));
    }
    if (!pairs.emplace(key, pair.substr(sign + 1)).second) {
      throw BadInput(fmt::format("--meta: '{}' is given twice", key));
    }
  }
  return pairs;
}

RunOptions RunFlags::options() const {
  const double timeout = with_context("--timeout", [this] { return parse_real(timeout_s); });
  if (timeout <= 0) throw BadInput("--timeout: it must be more than 0 seconds");
  RunOptions options{.timeout_s = timeout};
  if (soak) {
    if (against || settings().in_process) {
      throw BadInput("--soak cannot go with --against or --in-process");
    }
    options.soak_s = parse_duration_s(*soak);
  }
  if (tuned_from) {
    options.tuned = read_report(*tuned_from).results;
    if (std::ranges::none_of(options.tuned,
                             [](const Result& it) { return it.config.has_value(); })) {
      throw BadInput(fmt::format("--tuned-from {}: none of its cases was tuned", *tuned_from));
    }
  }
  prepare_against(*this, options);
  return options;
}

ProcessOptions RunFlags::process_options() const {
  if (artifacts && artifacts->empty()) throw BadInput("--artifacts: the folder's name is empty");
  return {.plugins = plugins,
          .input = selection.input.value_or(""),
          .artifact_folder = with_host_name(artifacts.value_or("")),
          .settings = settings()};
}

fs::path RunFlags::report_file() const {
  if (resume && !out) throw BadInput("--resume needs --out, the report to go on with");
  return output_file(*this, "--out", out.value_or(dated_file_name()));
}

fs::path output_file(const RunFlags& flags, const std::string& flag, const std::string& typed) {
  if (typed.empty()) throw BadInput(flag + ": the file's name is empty");
  if (typed == "-") {
    throw BadInput(flag +
                   " -: a report is saved again after each case, so it needs a file. For a "
                   "file of that name, write ./-");
  }
  fs::path file = with_host_name(typed);
  const Selection& selection = flags.selection;
  std::vector<std::string> sources = flags.plugins;
  sources.insert(sources.end(), {selection.input.value_or(""), selection.suite.value_or("")});
  std::ranges::copy_if(selection.workloads, std::back_inserter(sources), is_bench_file);
  for (const std::string& source : sources) {
    if (std::error_code either_is_missing; fs::equivalent(file, source, either_is_missing)) {
      throw BadInput(
          fmt::format("{} {} would overwrite a file that this run reads", flag, file.string()));
    }
  }
  require_writable(file);
  return file;
}

}  // namespace gpugauge
