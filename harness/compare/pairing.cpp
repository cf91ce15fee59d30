#include "compare/pairing.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/figures.hpp"

namespace gpugauge {
namespace {

/// A device that has results. The host plays no part, since merged shards span many.
struct Lane {
  std::string backend;
  std::string id;
  DeviceType type;
  bool alone_in_backend = true;
};

std::vector<Lane> lanes_of(const Report& report) {
  // The length puts cuda:2 before cuda:10.
  std::map<std::tuple<std::string, std::size_t, std::string>, const Result*> sorted;
  std::map<std::string, int> counts;
  for (const Result& result : report.results) {
    if (sorted.insert({{result.backend, result.device.size(), result.device}, &result}).second) {
      ++counts[result.backend];
    }
  }
  std::vector<Lane> lanes;
  lanes.reserve(sorted.size());
  for (const auto& [key, result] : sorted) {
    lanes.push_back({result->backend, result->device, device_type_of(report, *result),
                     counts[result->backend] == 1});
  }
  return lanes;
}

/// A result, the name to show it by, and what else must be equal for it to pair.
struct Candidate {
  std::string name;
  std::size_t lane;
  const Result* result;
};

std::vector<Pair> join(const std::vector<Candidate>& base, const std::vector<Candidate>& next) {
  std::multimap<std::pair<std::string_view, std::size_t>, std::size_t> unpaired;
  std::vector<Pair> pairs;
  for (const Candidate& candidate : base) {
    unpaired.insert({{candidate.name, candidate.lane}, pairs.size()});
    pairs.push_back({.name = candidate.name, .base = candidate.result});
  }
  for (const Candidate& candidate : next) {
    const std::pair<std::string_view, std::size_t> key(candidate.name, candidate.lane);
    const auto partner = unpaired.lower_bound(key);
    if (partner == unpaired.end() || partner->first != key) {
      pairs.push_back({.name = candidate.name, .next = candidate.result});
    } else {
      pairs[partner->second].next = candidate.result;
      unpaired.erase(partner);
    }
  }
  return pairs;
}

std::vector<Candidate> cases_of(const Report& report, const std::vector<DevicePair>& devices,
                                std::string DevicePair::*side) {
  std::map<std::string, std::size_t> lanes;
  for (std::size_t i = 0; i < devices.size(); ++i) lanes.emplace(devices[i].*side, i);
  std::vector<Candidate> cases;
  cases.reserve(report.results.size());
  for (const Result& result : report.results) {
    cases.push_back({result.name, result.device.empty() ? 0 : lanes[result.device], &result});
  }
  return cases;
}

std::vector<Candidate> best_of(const Report& report, bool gpus_only, Metric metric) {
  std::vector<Candidate> winners;
  for (ProblemResults& problem : by_problem(report)) {
    std::vector<const Result*>& results = problem.results;
    std::erase_if(results, [&](const Result* result) {
      return has_impossible_time(*result) ||
             (gpus_only && device_type_of(report, *result) != DeviceType::gpu);
    });
    if (results.empty()) continue;
    if (metric != Metric::time) {
      std::ranges::stable_sort(results, {}, [metric](const Result* result) {
        return value_of(*result, metric).value_or(std::numeric_limits<double>::infinity());
      });
    }
    auto best = std::find_if(results.begin(), results.end(),
                             [](const Result* result) { return result->status == Status::pass; });
    if (best == results.end()) {
      best = std::max_element(results.begin(), results.end(), [](const Result* a, const Result* b) {
        return a->status < b->status;
      });
    }
    winners.push_back({problem.problem, 0, *best});
  }
  return winners;
}

}  // namespace

std::vector<DevicePair> pair_devices(const Report& base, const Report& next) {
  using Rule = bool (*)(const Lane&, const Lane&);
  const std::vector<Rule> rules{
      [](const Lane& a, const Lane& b) { return a.type == b.type && a.id == b.id; },
      [](const Lane& a, const Lane& b) { return a.type == b.type; },
      [](const Lane& a, const Lane& b) { return a.alone_in_backend && b.alone_in_backend; }};
  std::vector<Lane> left = lanes_of(base);
  std::vector<Lane> right = lanes_of(next);
  std::vector<DevicePair> pairs;
  for (const Rule matches : rules) {
    for (auto lane = left.begin(); lane != left.end();) {
      const auto partner = std::find_if(right.begin(), right.end(), [&](const Lane& other) {
        return lane->backend == other.backend && matches(*lane, other);
      });
      if (partner == right.end()) {
        ++lane;
        continue;
      }
      pairs.push_back({lane->id, partner->id});
      right.erase(partner);
      lane = left.erase(lane);
    }
  }
  for (const Lane& lane : left) pairs.push_back({.base = lane.id});
  for (const Lane& lane : right) pairs.push_back({.next = lane.id});
  return pairs;
}

std::vector<Pair> pair_cases(const Report& base, const Report& next) {
  // Google Benchmark knows no devices, so names alone pair with a file of its.
  const bool by_name =
      base.origin == Origin::google_benchmark || next.origin == Origin::google_benchmark;
  const auto devices = by_name ? std::vector<DevicePair>() : pair_devices(base, next);
  return join(cases_of(base, devices, &DevicePair::base),
              cases_of(next, devices, &DevicePair::next));
}

std::vector<Pair> pair_best(const Report& base, const Report& next, bool gpus_only, Metric metric) {
  return join(best_of(base, gpus_only, metric), best_of(next, gpus_only, metric));
}

bool has_gpu(const Report& report) {
  return std::any_of(report.results.begin(), report.results.end(), [&](const Result& result) {
    return device_type_of(report, result) == DeviceType::gpu;
  });
}

}  // namespace gpugauge
