#include "cli/run_flags.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <random>

#include "catalog/values.hpp"
#include "cli/flag_values.hpp"
#include "cli/selection_flags.hpp"
#include "support/context.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_rounds = 1000;

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> sides = split(text, '/');
  if (sides.size() != 2) throw BadInput(fmt::format("--shard {}: write I/N, with I from 0", text));
  const std::uint64_t count = parse_count("--shard's N", sides[1], 1, max_cases);
  return {parse_count("--shard's I", sides[0], 0, static_cast<std::int64_t>(count) - 1), count};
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

void RunFlags::declare(Flags& flags) {
  declare_selection(flags, selection);
  flags.option("--out", "FILE", out,
               "The report; by default a new, dated file. {host} becomes the node's name");
  flags.option("--label", "TEXT", label,
               "The report's name in comparisons; by default the main device's");
  flags.option("--rounds", "N", rounds, "How many fresh processes time each case");
  flags.choice("--cache", {"cold", "warm"}, cache,
               "Whether the cache is evicted before each sample");
  flags.flag("--no-timing", no_timing, "Verify only, in one round");
  flags.option("--seed", "N", seed, "Chooses the generated inputs");
  flags.option("--timeout", "SECONDS", timeout_s, "For one case in one round, set-up included");
  flags.option("--artifacts", "DIR", artifacts, "Write each case's input and output here");
  flags.flag("--resume", resume, "Go on with the report at --out");
  flags.option("--shard", "I/N", shard, "Run part I (from 0) of N, split by problem");
  declare_plugins(flags, plugins);
  flags.flag("--in-process", in_process, "Use no worker processes: for debuggers and profilers");
  flags.flag("--no-guard-zones", no_guard_zones,
             "Give buffers their exact sizes, so that a memory checker sees stray reads");
}

Settings RunFlags::settings() const {
  const std::uint64_t round_count = parse_count("--rounds", rounds, 1, max_rounds);
  return {.seed = parse_count("--seed", seed, 0),
          .cache = cache == "cold" ? Cache::cold : Cache::warm,
          .rounds = no_timing ? 1 : round_count,
          .timing = !no_timing,
          .in_process = in_process,
          .guard_zones = !no_guard_zones,
          .shard = shard ? std::optional(parse_shard(*shard)) : std::nullopt};
}

RunOptions RunFlags::options() const {
  const double timeout = with_context("--timeout", [this] { return parse_real(timeout_s); });
  if (timeout <= 0) throw BadInput("--timeout: it must be more than 0 seconds");
  if (artifacts && artifacts->empty()) throw BadInput("--artifacts: the folder's name is empty");
  return {.measure = {.plugins = plugins,
                      .seed = settings().seed,
                      .input = selection.input.value_or(""),
                      .guard_zones = !no_guard_zones},
          .timeout_s = timeout,
          .artifact_folder = with_host_name(artifacts.value_or(""))};
}

fs::path RunFlags::report_file() const {
  if (resume && !out) throw BadInput("--resume needs --out, the report to go on with");
  if (out && out->empty()) throw BadInput("--out: the file's name is empty");
  fs::path file = out ? with_host_name(*out) : dated_file_name();
  std::vector<std::string> sources = plugins;
  sources.insert(sources.end(), {selection.input.value_or(""), selection.suite.value_or("")});
  for (const std::string& source : sources) {
    if (std::error_code either_is_missing; fs::equivalent(file, source, either_is_missing)) {
      throw BadInput(
          fmt::format("--out {} would overwrite a file that this run reads", file.string()));
    }
  }
  require_writable(file);
  return file;
}

}  // namespace gpugauge
