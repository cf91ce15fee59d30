#include "compare/circumstances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// Renaming an array, or listing it elsewhere, makes no other problem.
std::multiset<std::string> without_names(const std::string& arrays) {
  std::multiset<std::string> layouts;
  for (std::size_t start = 0; start < arrays.size();) {
    const std::size_t end = std::min(arrays.find(", ", start), arrays.size());
    const std::string one = arrays.substr(start, end - start);
    layouts.insert(one.substr(one.find(' ') + 1));
    start = end + 2;
  }
  return layouts;
}

std::string answer_change(const OutputAccuracy& before, const OutputAccuracy& after) {
  const std::size_t count = std::min({before.sample.size(), before.sample_noise.size(),
                                      after.sample.size(), after.sample_noise.size()});
  for (std::size_t i = 0; i < count; ++i) {
    // A limit that is loosened in the same change must not hide it.
    const double least = std::min(before.sample_noise[i], after.sample_noise[i]);
    const double noise = least > 0 ? least : before.sample_noise[i] + after.sample_noise[i];
    if (std::abs(after.sample[i] - before.sample[i]) > 8 * noise) {
      return fmt::format("the right answer changed: an element of {} was {:.6g}, and is {:.6g}",
                         after.name, before.sample[i], after.sample[i]);
    }
  }
  return "";
}

/// How much slower other jobs may have made a case.
double load_on(const Result& result) {
  if (std::ranges::count(result.warnings, "busy-host", &Warning::kind) == 0) return 1;
  // One job on the other thread of one core can halve the speed of work that waits for all cores.
  const auto share = result.metrics.find("others_share");
  return share == result.metrics.end() ? 2 : 1 / std::clamp(1 - share->second, 0.05, 0.5);
}

/// FFTW times its plans, so one version of it rounds differently from one process to the next.
bool library_chose_otherwise(const Pair& pair, const DeviceRecord& device) {
  return device.libraries.contains(pair.next->impl) &&
         (pair.base->plan != pair.next->plan || pair.base->deterministic == false ||
          pair.next->deterministic == false);
}

}  // namespace

const OutputAccuracy* partner_of(const Accuracy& before, const Accuracy& after,
                                 std::size_t position) {
  const auto named =
      std::ranges::find(before.outputs, after.outputs.at(position).name, &OutputAccuracy::name);
  if (named != before.outputs.end()) return &*named;
  return before.outputs.size() == after.outputs.size() ? &before.outputs[position] : nullptr;
}

std::string problem_change(const Pair& pair, const Report& base, const Report& next) {
  const Result& before = *pair.base;
  const Result& after = *pair.next;
  if (before.name != after.name || after.arrays.empty() || !before.accuracy || !after.accuracy) {
    return "";
  }
  if (before.arrays.empty()) {
    if (!before.work || !after.work || before.work->bytes == after.work->bytes) return "";
    return fmt::format("it moved {} bytes, and moves {}", before.work->bytes, after.work->bytes);
  }
  if (without_names(before.arrays) != without_names(after.arrays)) {
    return fmt::format("the arrays were {}, and are {}", before.arrays, after.arrays);
  }
  if (base.settings.seed != next.settings.seed) return "";
  for (std::size_t i = 0; i < after.accuracy->outputs.size(); ++i) {
    const OutputAccuracy* partner = partner_of(*before.accuracy, *after.accuracy, i);
    if (partner == nullptr) continue;
    if (auto change = answer_change(*partner, after.accuracy->outputs[i]); !change.empty()) {
      return change;
    }
  }
  return "";
}

bool rounds_alike(const Pair& pair, const Report& base, const Report& next) {
  const DeviceRecord* before = device_of(base, *pair.base);
  const DeviceRecord* after = device_of(next, *pair.next);
  const auto won_a_search = [](const Result& it) { return it.candidates.size() > 1; };
  const bool has_other_winner = pair.base->config != pair.next->config &&
                                won_a_search(*pair.base) && won_a_search(*pair.next);
  const bool varies = pair.base->deterministic == false && pair.next->deterministic == false;
  return before != nullptr && after != nullptr && before->name == after->name &&
         before->driver == after->driver && before->libraries == after->libraries &&
         base.settings.seed == next.settings.seed && !has_other_winner && !varies &&
         !library_chose_otherwise(pair, *after);
}

MachineChange machine_slowdown(const Result& before, const Report& base, const Result& after,
                               const Report& next) {
  const DeviceRecord* then = device_of(base, before);
  const DeviceRecord* now = device_of(next, after);
  if (then == nullptr || now == nullptr || now->type != DeviceType::cpu ||
      then->name != now->name) {
    return {};
  }
  MachineChange largest{load_on(after) / load_on(before), "other jobs kept the host busy"};
  for (const auto& [ceiling, what] : {std::pair(&Ceilings::copy_bytes_per_s, "copy"),
                                      std::pair(&Ceilings::f32_flops_per_s, "arithmetic")}) {
    const double earlier = (then->ceilings.*ceiling).value_or(0);
    const double later = (now->ceilings.*ceiling).value_or(0);
    if (later > 0 && earlier / later > largest.factor) {
      largest = {earlier / later,
                 fmt::format("the host's {} rate was {:.2f} times lower", what, earlier / later)};
    }
  }
  return largest;
}

}  // namespace gpugauge
