// Our reports, Google Benchmark's and NVBench's. One of ours that is accepted can be saved and read
// again without change.
#include "report/load.hpp"
#include "report/other_tools.hpp"
#include "report/report_json.hpp"
#include "target.hpp"

void gpugauge::fuzz::try_input(std::string_view bytes) {
  const auto report = unless_refused([&] { return load_any_report(as_file(bytes)); });
  if (!report || report->origin != Origin::gpugauge) return;
  const std::string saved = report_json(*report);
  require(report_json(parse_report(saved)) == saved);
  require(!gbench_json(*report).empty());
}
