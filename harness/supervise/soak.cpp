#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>

#include "supervise/interrupt.hpp"
#include "supervise/supervisor.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// A case's position in the checkout, and what became of its soak.
using Soaked = std::vector<std::pair<std::size_t, Result>>;

bool is_interrupted() {
  try {
    throw_if_interrupted();
    return false;
  } catch (const Interrupted&) {
    return true;
  }
}

/// On a thread of its own, so it has its own processes and only reads the checkout.
Soaked soak_one_card(const Catalog& catalog, Checkout& checkout,
                     const std::vector<std::size_t>& indices, const RunOptions& options) {
  const std::vector<DeviceRecord>& devices = checkout.live.header().devices;
  Processes processes(checkout.processes->options());
  processes.limit_to(catalog, checkout.cases, devices);
  Runner runner(catalog, processes, {.timeout_s = options.timeout_s, .defers_interrupt = true});
  Soaked soaked;
  try {
    for (const std::size_t index : indices) {
      throw_if_interrupted();
      const Case& each = checkout.cases[index];
      std::optional<Result> result = runner.begin(
          each, {.timed = false,
                 .device = *std::ranges::find(devices, each.device, &DeviceRecord::id),
                 .tries_second_input = false,
                 .config = checkout.live.result(index).value().config.value_or(Params{}),
                 .soak_s = options.soak_s / static_cast<double>(indices.size())});
      while (!result) result = runner.take_turn(!is_interrupted());
      soaked.emplace_back(index, std::move(*result));
      runner.dismiss();  // It holds most of the card's memory.
    }
  } catch (const Interrupted&) {
    return soaked;
  }
  return soaked;
}

}  // namespace

void soak_cards(const Catalog& catalog, Checkout& checkout, const RunOptions& options,
                Progress& progress) {
  const std::vector<DeviceRecord>& devices = checkout.live.header().devices;
  const bool has_gpu = std::ranges::count(devices, DeviceType::gpu, &DeviceRecord::type) != 0;
  std::map<std::string, std::vector<std::size_t>> by_card;
  for (std::size_t i = 0; i < checkout.cases.size(); ++i) {
    const std::optional<Result>& result = checkout.live.result(i);
    const DeviceRecord& device =
        *std::ranges::find(devices, checkout.cases[i].device, &DeviceRecord::id);
    if (!result || result->status != Status::pass || result->soak ||
        (has_gpu && device.type != DeviceType::gpu)) {
      continue;
    }
    by_card[device.card.empty() ? device.id : device.card].push_back(i);
  }
  progress.note(
      fmt::format("soaking {} for {:g} s", counted(by_card.size(), "device"), options.soak_s));
  std::vector<std::future<Soaked>> threads;
  threads.reserve(by_card.size());
  for (const auto& [card, indices] : by_card) {
    threads.push_back(std::async(std::launch::async, soak_one_card, std::cref(catalog),
                                 std::ref(checkout), indices, std::cref(options)));
  }
  for (const auto& thread : threads) thread.wait();
  for (auto& thread : threads) {
    for (const auto& [index, result] : thread.get()) checkout.live.add_soak(index, result);
  }
  throw_if_interrupted();
}

}  // namespace gpugauge
