#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "cli/run_flags.hpp"
#include "cli/shared_flags.hpp"
#include "compare/comparison.hpp"
#include "report/revision.hpp"
#include "supervise/base_selection.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

/// The tops of the two checkouts, or else the two folders themselves.
struct Roots {
  fs::path own;
  fs::path base;
};

Roots roots_of(const std::string& folder) {
  const Roots folders{fs::canonical("."), fs::canonical(folder)};
  const auto own = top_of(folders.own);
  const auto base = top_of(folders.base);
  const bool correspond =
      own && base && fs::relative(folders.own, *own) == fs::relative(folders.base, *base);
  return correspond ? Roots{*own, *base} : folders;
}

/// The search paths, with the base's own folders in place of those in the new checkout.
std::vector<std::string> base_environment(const Roots& roots) {
  std::vector<std::string> pairs{"GPUGAUGE_OWN_CHECKOUT=" + roots.base.string(),
                                 "GPUGAUGE_OTHER_CHECKOUT=" + roots.own.string()};
  for (const char* name : {"PYTHONPATH", "LD_LIBRARY_PATH"}) {
    const char* value = std::getenv(name);
    if (value == nullptr) continue;
    std::vector<std::string> folders = split(value, ':');
    for (std::string& folder : folders) {
      if (!folder.starts_with('/')) continue;
      std::error_code unreadable;
      const fs::path inside = fs::relative(folder, roots.own, unreadable);
      if (inside.empty() || *inside.begin() == "..") continue;
      if (fs::exists(roots.base / inside, unreadable)) folder = roots.base / inside;
    }
    pairs.push_back(fmt::format("{}={}", name, fmt::join(folders, ":")));
  }
  return pairs;
}

/// Gives a file that has moved the name that it has in the base.
void follow_rename(std::string& file, const std::string& folder, const Roots& roots) {
  if (std::error_code none; !fs::exists(file, none) || fs::exists(fs::path(folder) / file)) return;
  const auto revision = revision_of(folder);
  if (!revision) return;
  if (const auto former = former_path(roots.own, revision->commit, fs::relative(file, roots.own))) {
    file = fs::relative(roots.base / *former, folder);
  }
}

/// Two bench files may have become one. Adds each deleted one that had a workload of this run.
void follow_merges(Selection& selection, std::vector<std::string>& plugins, const Checkout& own,
                   const std::string& folder, const Roots& roots) {
  const auto revision = revision_of(folder);
  if (!revision || selection.workloads.empty()) return;
  for (const std::string& deleted : deleted_since(roots.own, revision->commit)) {
    if (!deleted.ends_with(".py") || !fs::is_regular_file(roots.base / deleted)) continue;
    const std::string file = fs::relative(roots.base / deleted, folder);
    const std::string text =
        read_file(roots.base / deleted, std::numeric_limits<std::uint64_t>::max());
    if (contains(selection.workloads, file) || text.find(".workload") == std::string::npos) {
      continue;
    }
    for (const Case& each : own.cases) {
      if (text.find("def " + each.workload + "(") == std::string::npos) continue;
      if (!contains(plugins, file)) plugins.push_back(file);
      if (!contains(selection.workloads, each.workload)) {
        selection.workloads.push_back(each.workload);
      }
    }
  }
}

std::filesystem::path base_report_file(const RunFlags& flags, std::filesystem::path own) {
  const std::filesystem::path taken = std::filesystem::weakly_canonical(own);
  const std::string usual = own.replace_extension(".base" + own.extension().string());
  std::filesystem::path file = output_file(flags, "--base-out", flags.base_out.value_or(usual));
  if (std::filesystem::weakly_canonical(file) == taken) {
    throw BadInput("--base-out: each side needs a report of its own");
  }
  return file;
}

void say_if_alike(const std::vector<PluginFile>& own, const std::vector<PluginFile>& base) {
  if (own != base) return;
  tell(own.empty() ? "Both sides run the same built-in code: no plug-in or bench file was given."
                   : "Both sides loaded the same files, byte for byte. A path must be relative to "
                     "reach the base's copy.");
}

}  // namespace

void prepare_against(const RunFlags& flags, RunOptions& options) {
  if (!flags.against) {
    if (flags.base_out || flags.base_python || flags.threshold || flags.max_rounds) {
      throw BadInput(
          "--base-out, --base-python, --threshold and --max-rounds go with --against DIR");
    }
    return;
  }
  if (std::error_code ignored; !std::filesystem::is_directory(*flags.against, ignored)) {
    throw BadInput(fmt::format("--against {}: there is no such folder", *flags.against));
  }
  if (flags.resume || flags.settings().in_process) {
    throw BadInput(
        "--against takes turns between two fresh workers, so it cannot go with "
        "--resume or --in-process");
  }
  options.max_rounds = parse_count("--max-rounds", flags.max_rounds.value_or("12"), 1, 1000);
  options.needs_more_rounds = [threshold =
                                   parse_percentage("--threshold", flags.threshold.value_or("5%"))](
                                  const Result& base, const Result& next, double tick_s) {
    return needs_more_rounds(base, next, threshold, tick_s);
  };
  // Each side imports from its own folder first, and its idle threads leave the cores to the other.
  const Roots roots = roots_of(*flags.against);
  if (setenv("GPUGAUGE_OWN_CHECKOUT", roots.own.c_str(), 1) != 0 ||
      setenv("GPUGAUGE_OTHER_CHECKOUT", roots.base.c_str(), 1) != 0 ||
      setenv("OMP_WAIT_POLICY", "passive", 0) != 0) {
    throw std::bad_alloc();
  }
}

Checkout base_checkout(const RunFlags& flags, const Catalog& catalog, const Survey& survey,
                       Checkout& own) {
  const std::string folder = flags.against.value_or("");
  Selection selection = flags.selection;
  if (flags.fuzz) selection.sets.push_back("fuzz=" + *flags.fuzz);
  // Data is seldom in the repository.
  if (selection.input && !fs::exists(fs::path(folder) / *selection.input)) {
    selection.input = fs::absolute(*selection.input);
  }
  const Roots roots = roots_of(folder);
  ProcessOptions options{.plugins = flags.plugins,
                         .input = selection.input.value_or(""),
                         .settings = own.processes->options().settings,
                         .folder = folder,
                         .python = flags.base_python ? fs::absolute(*flags.base_python) : "",
                         .environment = base_environment(roots)};
  if (selection.suite) follow_rename(*selection.suite, folder, roots);
  // A suite file that is new selects from the base's own bench files.
  std::optional<std::string> new_suite;
  if (selection.suite && fs::exists(*selection.suite) &&
      !fs::exists(fs::path(folder) / *selection.suite)) {
    std::ranges::move(plugins_of_suite(*selection.suite), std::back_inserter(options.plugins));
    new_suite = fs::absolute(*std::exchange(selection.suite, std::nullopt));
  }
  for (auto* files : {&selection.workloads, &options.plugins}) {
    for (std::string& file : *files) follow_rename(file, folder, roots);
  }
  follow_merges(selection, options.plugins, own, folder, roots);
  Report& header = own.live.header();
  BaseSelection selected;
  auto processes = std::make_unique<Processes>(options);
  try {
    if (narrow_to_folder(folder, selection, options.plugins)) {
      if (new_suite) selection.suite = new_suite;
      processes = std::make_unique<Processes>(options);
      Runner runner(catalog, *processes, {});
      selected =
          select_in_base(runner, selection, survey, header.settings.shard, catalog, own.cases);
      say_if_alike(header.settings.plugins, selected.plugin_files);
    }
  } catch (const std::runtime_error& failure) {
    throw BadInput(fmt::format("the base does not load: {}", failure.what()));
  }
  if (selected.cases.empty()) {
    tell(fmt::format("Every case is new, since {} has none of them.", folder));
  }

  header.settings.pairing = fmt::format("{}-{:08x}", header.started, std::random_device()());
  Report base = header;
  base.revision = has_tracked_files(folder) ? revision_of(folder) : std::nullopt;
  base.settings.plugins = selected.plugin_files;
  if (!selected.cases.empty()) base.devices = devices_of(survey, selected.cases);
  processes->limit_to(catalog, selected.cases, base.devices);
  return {selected.cases, std::move(processes),
          LiveReport(base_report_file(flags, own.live.file()), base, selected.cases.size())};
}

}  // namespace gpugauge
