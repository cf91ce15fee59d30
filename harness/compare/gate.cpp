#include "compare/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compare/accuracy_rules.hpp"
#include "report/figures.hpp"
#include "support/filter.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::size_t count_passed(const Report& report) {
  // In a Google Benchmark executable, some benchmarks may be checked and others not.
  return std::ranges::count_if(report.results, [&](const Result& it) {
    return it.status == Status::pass && (it.device != "host" || report.origin != Origin::gpugauge);
  });
}

/// " (cuda was not available: ...)", if that explains why BACKEND/IMPL did not run.
std::string why_unavailable(const Report& report, const std::string& wanted) {
  for (const Unavailable& entry : report.unavailable) {
    if (wanted == entry.what || wanted.starts_with(entry.what + "/")) {
      return fmt::format(" ({} was not available: {})", entry.what, entry.why);
    }
  }
  return "";
}

std::string error_and_limit(const Accuracy& accuracy) {
  return fmt::format("error {:.3g}, limit {:.3g}", accuracy.error, accuracy.limit);
}

/// The device, if the report says that it is a GPU.
const DeviceRecord* gpu_of(const Report& report, const Result& result) {
  const DeviceRecord* device = device_of(report, result);
  return device != nullptr && device->type == DeviceType::gpu ? device : nullptr;
}

/// Its own warnings and, if it was timed, its device's.
std::vector<Warning> flags_on(const Report& report, const Result& result) {
  std::vector<Warning> flags = result.warnings;
  if (const DeviceRecord* device = device_of(report, result); device != nullptr && result.time) {
    flags.insert(flags.end(), device->warnings.begin(), device->warnings.end());
  }
  return flags;
}

std::string times_text(const ComparedCase& row) {
  const Interval& interval = row.interval.value();
  return fmt::format("{}from {:.3g} s to {:.3g} s: {:.3f}× ({:.3f} to {:.3f})",
                     row.metric == Metric::loop ? "in a loop, " : "", row.base_s.value(),
                     row.next_s.value(), interval.ratio, interval.low, interval.high);
}

/// How far `fuzz` gets depends on the machine's speed.
bool is_beyond_search(const Report& report, const Result& lost) {
  return report.tool.command.size() > 1 && report.tool.command[1] == "fuzz" &&
         std::ranges::any_of(report.results, [&](const Result& it) {
           return it.workload == lost.workload && it.backend == lost.backend &&
                  it.impl == lost.impl;
         });
}

/// Holds the rules, and collects what breaks them.
class Gate {
 public:
  Gate(const Report& report, const GateRules& rules)
      : report_(report), rules_(rules), outcome_{.passed = count_passed(report)} {}

  GateOutcome apply(const Report* baseline) && {
    for (const Result& result : report_.results) check_status(result);
    check_whole_report(baseline != nullptr);
    for (const std::string& wanted : rules_.required) check_required(wanted);
    if (baseline != nullptr) {
      check_baseline(*baseline);
    } else {
      for (const Result& result : report_.results) check_flags({{.next = &result}});
    }
    apply_waivers(report_, baseline, rules_, outcome_);
    return std::move(outcome_);
  }

 private:
  Finding& add(std::string_view rule, const Result* result, std::string detail) {
    return outcome_.findings.emplace_back(Finding{std::string(rule), result, std::move(detail)});
  }

  [[nodiscard]] Weight weight_of_doubt() const {
    return rules_.strict ? Weight::fails : Weight::doubt;
  }

  void check_status(const Result& result) {
    if (is_failure(result.status)) {
      const bool has_numbers = result.accuracy && result.status == Status::wrong;
      add(name_of(result.status), &result,
          result.message + (has_numbers ? " (" + error_and_limit(*result.accuracy) + ")" : ""));
    } else if (const std::string excess = over_limit(result); !excess.empty()) {
      add("wrong", &result, "marked as a pass, but has " + excess);
    }
  }

  void check_whole_report(bool has_baseline) {
    if (!report_.complete) {
      add("incomplete", nullptr, "its run did not finish, or a shard is missing");
    } else if (const auto& shard = report_.settings.shard; shard && shard->count > 1) {
      add("incomplete", nullptr,
          fmt::format("it is only shard {}/{}; `gpugauge merge` joins the shards", shard->index,
                      shard->count));
    }
    if (outcome_.passed == 0) {
      add("unverified", nullptr, "no case was verified");
    } else if (report_.origin != Origin::gpugauge && !has_baseline) {
      add("unverified", nullptr,
          fmt::format("{}'s results are not verified, so they can only be held to a --baseline",
                      name_of(report_.origin)));
    }
  }

  void check_required(const std::string& wanted) {
    const bool met = std::ranges::any_of(report_.results, [&](const Result& it) {
      const auto names = [&](const std::string& place) {
        return wanted == place || wanted == place + "/" + it.impl;
      };
      return it.status == Status::pass &&
             (names(it.backend) || (names("gpu") && gpu_of(report_, it) != nullptr));
    });
    if (met) return;
    add("require", nullptr, wanted + " has no passing case" + why_unavailable(report_, wanted));
  }

  void check_flags(const ComparedCase& row) {
    if (row.next->status != Status::pass) return;
    std::vector<std::string> texts;
    for (const Warning& flag : flags_on(report_, *row.next)) {
      // A busy host slowed both sides alike.
      if (row.in_turns && flag.kind == "busy-host") continue;
      texts.push_back(fmt::format("{}: {}", flag.kind, flag.message));
    }
    if (texts.empty()) return;
    add("flagged", row.next,
        fmt::format("{}flagged {}", row.interval ? times_text(row) + ", but " : "",
                    fmt::join(texts, "; ")))
        .weight = weight_of_doubt();
  }

  void check_accuracy(const Report& baseline, const ComparedCase& row) {
    if (!row.base->accuracy) return;
    if (!row.next->accuracy) {
      add("unverified", row.next, "it was verified in the baseline, and is not now");
      return;
    }
    std::ranges::move(accuracy_findings(row, baseline, report_, rules_),
                      std::back_inserter(outcome_.findings));
  }

  /// One that ran and failed is a case of its own. These did not compile or launch.
  void check_candidates(const ComparedCase& row) {
    std::vector<std::string> broken;
    std::string cause;
    for (const Candidate& now : row.next->candidates) {
      const auto then = std::ranges::find(row.base->candidates, now.config, &Candidate::config);
      const bool is_new = then == row.base->candidates.end();
      if (is_new ? now.status != Status::error || row.base->candidates.empty()
                 : then->status != Status::pass || now.status == Status::pass) {
        continue;
      }
      broken.push_back(config_text(now.config));
      if (cause.empty()) cause = now.message;
    }
    if (broken.empty()) return;
    add("candidates", row.next,
        fmt::format("{} of its {} no longer pass: {}. The first: {}", broken.size(),
                    counted(row.next->candidates.size(), "candidate"), fmt::join(broken, "; "),
                    cause))
        .weight = weight_of_doubt();
  }

  /// A base that lacks an ignored file or a module would let any slowdown through.
  void check_mended(const Report& baseline, const ComparedCase& row) {
    static const NameFilter could_not_load = name_filter(
        "^before the implementation ran|^refused: .*(Error: |the other checkout)|"
        "(FileNotFound|ModuleNotFound|Import)"
        "Error|No such file|file not found|(cannot|could not) open");
    if (took_turns(baseline, report_) && is_failure(row.base->status) &&
        could_not_load(row.base->message.substr(0, 1000))) {
      add(base_rule, row.next, "the base could not run it: " + row.base->message);
    } else {
      ++mended_;
    }
  }

  void check_device(const Report& baseline, const ComparedCase& row) {
    const DeviceRecord* before = gpu_of(baseline, *row.base);
    const DeviceRecord* after = device_of(report_, *row.next);
    if (before == nullptr || after == nullptr || baseline.origin != report_.origin) return;
    if (after->type != DeviceType::gpu) {
      add("device", row.next,
          fmt::format("it ran on a GPU in the baseline ({}), and does not now ({})", before->name,
                      after->name));
    } else if (rules_.max_slowdown && before->name != after->name) {
      other_models_.insert(fmt::format("{} then and {} now", before->name, after->name));
    }
  }

  void check_time(const Report& baseline, const ComparedCase& row, double most) {
    if (!row.interval) {
      if (row.base_s) {
        add("untimed", row.next, "it has a time in the baseline, and is " + row.reason);
      }
      return;
    }
    if (row.verdict == Change::slower || row.verdict == Change::unclear) {
      const bool is_slower = row.verdict == Change::slower;
      Finding& finding =
          add(is_slower ? "max-slowdown" : "unclear", row.next,
              fmt::format("{}, {}; allowed is {:g}%{}{}", name_of(row.verdict), times_text(row),
                          most * 100, is_slower ? "" : "; ", row.reason));
      finding.weight = is_slower ? Weight::fails : weight_of_doubt();
      finding.times = row;
    }
    // No change can mend the baseline's flags, so they never fail.
    for (const Warning& flag : row.in_turns ? row.base->warnings : flags_on(baseline, *row.base)) {
      if (row.in_turns && flag.kind == "busy-host") continue;
      add("flagged", row.next,
          fmt::format("{}, but the baseline is flagged {}", times_text(row), flag.kind))
          .weight = Weight::doubt;
      break;
    }
  }

  void check_case(const Report& baseline, const ComparedCase& row) {
    const Status status = row.either().status;
    const bool did_not_run = status != Status::pass && !is_failure(status);
    if (row.base == nullptr && did_not_run && rules_.strict) {
      add(name_of(status), row.next, "it is new, and " + row.reason);
    }
    if (row.next != nullptr) check_flags(row);
    if (row.base == nullptr && status == Status::pass) ++outcome_.new_cases;
    if (row.verdict == Change::fixed) check_mended(baseline, row);
    if (row.base == nullptr || row.base->status != Status::pass) return;
    if (row.next == nullptr && is_beyond_search(report_, *row.base)) return;
    if (row.next == nullptr) {
      add("missing", row.base,
          "it passed in the baseline, and is missing now" +
              why_unavailable(report_, row.base->backend + "/" + row.base->impl));
    } else if (did_not_run) {
      add(name_of(status), row.next, "it passed in the baseline, and is " + row.reason);
    } else if (status == Status::pass) {
      ++outcome_.held_to_baseline;
      check_device(baseline, row);
      check_accuracy(baseline, row);
      check_candidates(row);
      if (row.is_other_problem) {
        add("problem", row.next, row.reason);
      } else if (rules_.max_slowdown) {
        check_time(baseline, row, *rules_.max_slowdown);
      }
    }
  }

  void check_baseline(const Report& baseline) {
    // The base commit of a change that adds its first kernel has no cases.
    const bool is_empty_base = baseline.results.empty() && !baseline.settings.pairing.empty() &&
                               baseline.settings.pairing == report_.settings.pairing;
    const bool same_tool = report_.origin == baseline.origin;
    if (same_tool && baseline.settings.guard_zones && !report_.settings.guard_zones) {
      add("guard-zones", nullptr,
          "it ran without the guard zones that the baseline had, so stray writes went unseen");
    }
    const double threshold = rules_.max_slowdown.value_or(0);
    Comparison comparison = compare_reports(baseline, report_, {.threshold = threshold});
    if (count_passed(baseline) == 0 && comparison.count(Change::fixed) == 0 &&
        !took_turns(baseline, report_)) {
      throw BadInput(baseline.source + ": the baseline has no passing case to compare with");
    }
    for (ComparedCase& row : comparison.rows) {
      if (rules_.metric != Metric::time && row.base != nullptr &&
          value_of(*row.base, rules_.metric)) {
        row = compare_case(row, baseline, report_, threshold, rules_.metric);
      }
      check_case(baseline, row);
    }

    if (rules_.max_slowdown && !is_empty_base) {
      summarise_times(comparison);
    } else {
      comparison.rows.clear();  // What casts doubt on the times is then of no interest.
    }
    outcome_.notes = caveats(comparison);
    if (is_empty_base) outcome_.notes = {"Every case is new: the base has none of them."};
    if (mended_ != 0) {
      outcome_.notes.push_back(
          fmt::format("{} that did not pass in the baseline had no time or error to be held to.",
                      counted(mended_, "case")));
    }
    for (const std::string& models : other_models_) {
      outcome_.notes.push_back(fmt::format("The times are from different GPUs: {}.", models));
    }
    if (same_tool && report_.settings.seed != baseline.settings.seed) {
      outcome_.notes.push_back(fmt::format("The seeds differ ({} and {}), so the errors may too.",
                                           baseline.settings.seed, report_.settings.seed));
    }
  }

  void summarise_times(const Comparison& comparison) {
    const bool has_other_cause = std::ranges::any_of(outcome_.findings, [](const Finding& it) {
      return it.weight == Weight::fails && it.rule != "untimed";
    });
    if (comparison.timed() == 0 && outcome_.held_to_baseline != 0 && !has_other_cause) {
      const auto held = std::ranges::find_if(comparison.rows, [](const ComparedCase& it) {
        return it.base != nullptr && it.next != nullptr && it.base->status == Status::pass &&
               it.next->status == Status::pass;
      });
      throw BadInput(fmt::format("--max-slowdown has no times to compare: {} is {}",
                                 held->next->name, held->reason));
    }
    outcome_.time_summary =
        fmt::format("Time: {} slower, {} unclear, {} same, {} faster, {} not compared.",
                    comparison.count(Change::slower), comparison.count(Change::unclear),
                    comparison.count(Change::same), comparison.count(Change::faster),
                    outcome_.held_to_baseline - comparison.timed());
  }

  const Report& report_;
  const GateRules& rules_;
  GateOutcome outcome_;
  std::set<std::string> other_models_;
  std::size_t mended_ = 0;
};

}  // namespace

std::size_t GateOutcome::count(Weight weight) const {
  return std::ranges::count(findings, weight, &Finding::weight);
}

std::string over_limit(const Result& result) {
  if (result.status != Status::pass || !result.accuracy) return "";
  const Accuracy& accuracy = *result.accuracy;
  if (!(accuracy.error <= accuracy.limit)) return error_and_limit(accuracy);
  // A report writes an error that is not finite as null.
  const double largest = accuracy.max_error.value_or(std::numeric_limits<double>::infinity());
  if (!accuracy.max_limit || largest <= *accuracy.max_limit) return "";
  return fmt::format("max_error {:.3g}, max_limit {:.3g}", largest, *accuracy.max_limit);
}

GateOutcome apply_gate(const Report& report, const Report* baseline, const GateRules& rules) {
  return Gate(report, rules).apply(baseline);
}

}  // namespace gpugauge
