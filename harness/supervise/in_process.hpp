#pragma once

#include "measure/machine.hpp"

/// For `gg.measure` and for a user's own executable, which have no supervisor.
namespace gpugauge {

/// What a process keeps between cases, since opening a device takes far longer than measuring.
struct Session {
  Catalog catalog;
  std::shared_ptr<Machine> machine = std::make_shared<Machine>(catalog);
};

Session& session();

/// One round of the catalog's only implementation.
Result measure_here(const Catalog& catalog, const std::string& device, const Settings& settings);

}  // namespace gpugauge
