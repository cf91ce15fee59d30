#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpugauge {

/// What a card's driver said of it under load.
struct CardState {
  /// Each has its unit in its name, as in "power_limit_w".
  std::map<std::string, double> readings{};
  /// Why the clocks are held down, such as "power-limit".
  std::vector<std::string> throttle_reasons{};
  bool operator==(const CardState&) const = default;
};

/// What a card tells of itself. It is only ever read, and what it does not offer is left out.
class Sensors {
 public:
  virtual ~Sensors() = default;

  [[nodiscard]] virtual CardState state() const = 0;
  /// Since the driver was loaded. The counter may move in steps.
  [[nodiscard]] virtual std::optional<double> energy_j() const = 0;
  /// How many processes compute on the card.
  [[nodiscard]] virtual std::optional<std::size_t> processes() const = 0;
  /// Whether only one process may open it at a time.
  [[nodiscard]] virtual bool is_exclusive() const = 0;

  /// Counts of faults, such as "ecc_uncorrected". docs/report.md lists the names.
  [[nodiscard]] virtual std::map<std::string, double> health() const { return {}; }
  [[nodiscard]] virtual std::optional<double> power_w() const { return std::nullopt; }
  [[nodiscard]] virtual std::optional<std::size_t> free_bytes() const { return std::nullopt; }
  [[nodiscard]] virtual std::string pci_bus_id() const { return ""; }
};

}  // namespace gpugauge
