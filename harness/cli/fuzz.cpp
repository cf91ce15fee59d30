#include <fmt/format.h>

#include <algorithm>

#include "catalog/program.hpp"
#include "catalog/values.hpp"
#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/selected_run.hpp"
#include "cli/shared_flags.hpp"
#include "fuzz/hunt.hpp"
#include "fuzz/sanitizers.hpp"
#include "supervise/interrupt.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::vector<Subject> subjects_of(const SelectedRun& selected) {
  std::vector<Subject> subjects;
  for (const SelectedCase& each : selected.cases) {
    auto subject = std::ranges::find_if(subjects, [&](const Subject& it) {
      const Case& first = it.starts.front();
      return first.workload == each.workload && first.impl == each.impl &&
             first.device == each.device;
    });
    if (subject == subjects.end()) {
      subject = subjects.insert(
          subject,
          {.device = *std::ranges::find(selected.header.devices, each.device, &DeviceRecord::id)});
    }
    subject->starts.push_back(each);
  }
  return subjects;
}

std::string subject_name(const Subject& subject) {
  const Case& each = subject.starts.front();
  return fmt::format("{}/{}/{}", each.workload, each.backend, each.impl);
}

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_=./:,+@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return quoted + "'";
}

struct Fuzz {
  RunFlags flags;
  std::string seconds = "30";
  bool sanitizes = false;

  void declare(Flags& declared) {
    flags.declare_shared(declared);
    declared.option("--seconds", "SECONDS", seconds,
                    "For the whole search, which the implementations share");
    declared.flag("--sanitize", sanitizes,
                  "Also repeat a few problems under compute-sanitizer or Oclgrind");
  }

  /// The arguments that repeat a case.
  [[nodiscard]] std::vector<std::string> command_for(const SelectedRun& selected,
                                                     const Result& result) const {
    const ProcessOptions& options = selected.processes->options();
    const bool is_whole_file = selected.selection.workloads.size() == 1 &&
                               flags.selection.workloads.size() == 1 &&
                               is_bench_file(flags.selection.workloads[0]);
    std::vector<std::string> words{"run",
                                   is_whole_file ? flags.selection.workloads[0] : result.workload};
    const auto add = [&](const char* flag, const std::string& value) {
      words.insert(words.end(), {flag, value});
    };
    for (const std::string& plugin : options.plugins) {
      if (plugin != words[1]) add("--plugin", plugin);
    }
    add("--impl", result.impl);
    const bool has_namesake = std::ranges::any_of(selected.cases, [&](const Case& it) {
      return it.impl == result.impl && it.device != result.device;
    });
    if (has_namesake || !flags.selection.devices.empty()) add("--device", result.device);
    const bool has_kind = takes_fuzz(find_workload(selected.catalog, result.workload));
    for (const auto& [name, value] : result.params) {
      if (name == "input" && flags.selection.input) {
        add("--input", *flags.selection.input);
      } else if (name == "fuzz" && has_kind) {
        add("--fuzz", value_text(value));
      } else {
        add("--set", name + "=" + value_text(value));
      }
    }
    for (const Setting& setting : all_settings()) {
      const std::string text = text_of(setting, options.settings);
      if (contains({"seed", "limit"}, setting.key) && text != text_of(setting, {})) {
        add(setting.flag, text);
      }
    }
    if (options.settings.tune) words.emplace_back("--tune");
    return words;
  }

  /// Returns whether it got to its end.
  bool search(const SelectedRun& selected, std::vector<Subject>& subjects, double all_s) const {
    ProgressBar progress;
    const Stopwatch clock;
    const double timeout_s = flags.options().timeout_s;
    try {
      hunt(selected.catalog, *selected.processes, subjects,
           {sanitizes ? all_s / 2 : all_s, timeout_s, selected.header.settings.seed,
            flags.selection.input},
           [&](const Subject& subject, double done) {
             progress.show(
                 done, fmt::format("{}: {}", subject_name(subject),
                                   subject.failure
                                       ? "shrinking a failure"
                                       : counted(subject.passed.size(), "problem") + " passed"));
           });
      const bool has_bench_files =
          std::ranges::any_of(selected.processes->options().plugins, is_bench_file);
      const std::vector<std::string> program =
          has_bench_files || this_program().is_python
              ? python_command()
              : std::vector<std::string>{std::filesystem::read_symlink("/proc/self/exe")};
      for (Subject& subject : subjects) {
        if (!sanitizes || subject.failure || subject.passed.empty()) continue;
        progress.note("sanitizing " + subject_name(subject));
        sanitize(
            subject, program, [&](const Result& it) { return command_for(selected, it); },
            timeout_s, [&] { return clock.elapsed_s() < all_s; });
      }
      return true;
    } catch (const Interrupted&) {
      return false;
    }
  }

  void print_failure(const SelectedRun& selected, const Subject& subject,
                     const Result& failure) const {
    static const std::map<Status, const char*> verbs{
        {Status::wrong, "is wrong"}, {Status::crash, "crashes"}, {Status::timeout, "hangs"}};
    std::vector<std::string> words = subject.sanitizer;
    words.emplace_back("gpugauge");
    for (const std::string& word : command_for(selected, failure)) words.push_back(for_shell(word));
    if (!subject.sanitizer.empty()) words.emplace_back("--in-process --no-timing --no-guard-zones");
    const std::string config = config_text(failure.config.value_or(Params{}));
    fmt::print("{} {}{}{}. The {}problem:\n  {}\n", subject_name(subject),
               verbs.contains(failure.status) ? verbs.at(failure.status) : "fails",
               subject.pattern.empty() ? "" : " " + subject.pattern,
               config.empty() ? "" : ", with " + config,
               subject.sanitizer.empty() ? "smallest " : "", fmt::join(words, " "));
    for (const std::string& line : split(failure.message.substr(0, 1000), '\n')) {
      fmt::print("  {}\n", line);
    }
  }

  static void print_coverage(const Subject& subject) {
    fmt::print("{} passed {}.\n", subject_name(subject), counted(subject.passed.size(), "problem"));
    std::vector<std::string> covered;
    for (const auto& [name, range] : subject.ranges) {
      covered.push_back(fmt::format("{} from {} to {}", name, range.first, range.second));
    }
    if (!subject.kinds.empty()) {
      covered.push_back(fmt::format("inputs that are {}", fmt::join(subject.kinds, ", ")));
    }
    if (!covered.empty()) fmt::print("  They had {}.\n", fmt::join(covered, "; "));
    std::vector<std::string> left_out;
    for (const auto& [why, count] : subject.left_out) {
      left_out.push_back(fmt::format("{} {}", count, why));
    }
    if (!left_out.empty()) fmt::print("  Left out: {}.\n", fmt::join(left_out, "; "));
    if (subject.passed.empty()) {
      fmt::print("  {}\n", subject.declined ? subject.declined->message
                                            : "No time was left for it: raise --seconds.");
    }
    for (const std::string& note : subject.notes) fmt::print("  {}\n", note);
  }

  /// A subject with no verdict at all keeps a row that says why.
  static std::vector<Result> results_of(const Subject& subject) {
    std::vector<Result> results = subject.passed;
    if (subject.failure) {
      std::erase_if(results, [&](const Result& it) { return it.name == subject.failure->name; });
      results.push_back(*subject.failure);
    }
    if (!results.empty()) return results;
    return {subject.declined.value_or(Result{Case(subject.starts.front()), Status::unverified,
                                             "no time was left for it: raise --seconds"})};
  }

  [[nodiscard]] int run(const Tool& tool) {
    const double all_s = parse_number("--seconds", seconds, 0.1);
    flags.switches["timing"] = true;  // That is --no-timing.
    const std::filesystem::path file = flags.report_file();
    SelectedRun selected(flags, tool);
    if (flags.label) selected.header.label = *flags.label;
    std::vector<Subject> subjects = subjects_of(selected);
    catch_interrupts(/*second_one_kills=*/selected.header.settings.in_process);
    const bool is_complete = search(selected, subjects, all_s);

    std::vector<Result> results;
    for (Subject& subject : subjects) {
      // One that never compiled or launched fails `run` too.
      if (subject.passed.empty() && !subject.failure && subject.declined &&
          subject.declined->status == Status::error &&
          !subject.declined->message.starts_with(refusal)) {
        subject.failure = subject.declined;
      }
      subject.failure ? print_failure(selected, subject, *subject.failure)
                      : print_coverage(subject);
      std::ranges::move(results_of(subject), std::back_inserter(results));
    }
    std::fflush(stdout);
    LiveReport live(file, selected.header, results.size());
    live.open(/*is_resumed=*/false);
    for (std::size_t i = 0; i < results.size(); ++i) live.add_round(i, results[i]);
    live.close(is_complete);
    tell_where(live, "Report");

    if (!is_complete) return exit_interrupted;
    if (std::ranges::any_of(subjects, [](const Subject& it) { return it.failure.has_value(); })) {
      return exit_finding;
    }
    const auto unjudged = std::ranges::find_if(results, is_failure, &Result::status);
    if (unjudged == results.end() &&
        std::ranges::count(results, Status::pass, &Result::status) != 0) {
      return exit_ok;
    }
    const Result& cause = unjudged != results.end() ? *unjudged : results.front();
    throw BadInput(fmt::format("{} got no verdict: {}", cause.name, cause.message));
  }
};

}  // namespace

Command fuzz_command(Tool tool) {
  return {
      "fuzz",
      "Search for the sizes and values on which an implementation fails",
      {"gpugauge fuzz softmax.py", "gpugauge fuzz softmax.py --impl mine --seconds 120 --sanitize"},
      [tool = std::move(tool)](Flags& flags) -> Action {
        const auto fuzz = std::make_shared<Fuzz>();
        fuzz->declare(flags);
        return [fuzz, tool] { return fuzz->run(tool); };
      }};
}

}  // namespace gpugauge
