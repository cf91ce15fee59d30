#include "supervise/in_process.hpp"

#include "supervise/protocol.hpp"

namespace gpugauge {

Session& session() {
  // Never destroyed, since the drivers may be gone by then.
  static Session& kept = *new Session{load_catalog({}, {}, {.backends = {"none"}})};
  return kept;
}

Result measure_here(const Catalog& catalog, const std::string& device, const Settings& settings) {
  const Implementation& only = catalog.registry.implementations.at(0);
  const Case each{.name = only.workload + "//" + only.backend + "/" + only.name,
                  .workload = only.workload,
                  .backend = only.backend,
                  .impl = only.name,
                  .device = device,
                  .host = host_name()};
  Measurer measurer(catalog, settings, judge_in_process(catalog, {.settings = settings}),
                    session().machine);
  const std::optional<Result> early = measurer.load(each, /*with_second_input=*/false);
  return early ? *early
               : measurer.run(each, {.timed = settings.timing, .tries_second_input = false});
}

}  // namespace gpugauge
