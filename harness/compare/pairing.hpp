#pragma once

#include <string>
#include <vector>

#include "report/figures.hpp"

namespace gpugauge {

/// The ids of two devices that are compared. One is empty for a device with no partner.
struct DevicePair {
  std::string base{};
  std::string next{};
};

/// Within a backend, a GPU pairs with a GPU and a CPU with a CPU: equal ids first, then in the
/// order of the ids. A backend's only devices pair whatever they are.
std::vector<DevicePair> pair_devices(const Report& base, const Report& next);

/// One side is null for a case that is in one report only.
struct Pair {
  std::string name{};
  const Result* base = nullptr;
  const Result* next = nullptr;

  [[nodiscard]] const Result& either() const { return next != nullptr ? *next : *base; }
};

/// By case name and device, in the base's order, with what is new at the end.
std::vector<Pair> pair_cases(const Report& base, const Report& next);

/// By problem: each side's best passing result in this metric, on GPUs alone if `gpus_only`.
std::vector<Pair> pair_best(const Report& base, const Report& next, bool gpus_only, Metric metric);

bool has_gpu(const Report& report);

}  // namespace gpugauge
