#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalog/modules.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// This machine's devices. A backend's driver is loaded when one of its devices is first asked for.
class Machine {
 public:
  explicit Machine(const Catalog& catalog) : catalog_(&catalog) {}

  /// The devices of one backend, and why it has none.
  Survey survey(const std::string& backend_name);

  /// Throws if the device has gone.
  Device& device(const std::string& backend, const std::string& id);

 private:
  Discovery& discover(const Backend& backend);

  const Catalog* catalog_;
  std::map<std::string, Discovery> discoveries_;
};

/// Names each GPU that one backend found and another could have, with the other's fix.
void add_unseen_gpus(const std::vector<Backend>& surveyed, Survey& survey);

/// The node's name in Slurm, or else the host's.
std::string host_name();

}  // namespace gpugauge
