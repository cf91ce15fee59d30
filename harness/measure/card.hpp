#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

/// An NVIDIA card as NVML shows it. It is only ever read. What a card or its driver does not offer
/// is left out.
class Card {
 public:
  /// Nothing where NVML is not installed, or does not know the device.
  static std::optional<Card> of(const DeviceInfo& device);

  [[nodiscard]] CardState state() const;
  /// Why the clocks are held down, such as "power-limit".
  [[nodiscard]] std::vector<std::string> throttle_reasons() const;
  /// Since the driver was loaded. The counter moves in steps, 20 to 100 ms apart.
  [[nodiscard]] std::optional<double> energy_j() const;
  /// `shared-device`, if more processes than the run's own compute on the card.
  [[nodiscard]] std::optional<Warning> check_sharing(std::size_t own_processes) const;

 private:
  explicit Card(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace gpugauge
