#include "gpugauge/host.hpp"
#include "measure/phases.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t max_round_trips = 7;
constexpr double round_trip_budget_s = 0.05;

/// Calls `transfer(buffer, offset, staged)` for each piece of the buffers that `is_moved`, and adds
/// up the times that it returns.
template <class Transfer>
double over_pieces(CaseRun& run, bool (*is_moved)(Role), const Transfer& transfer) {
  const std::vector<BufferSpec>& specs = run.problem.data().specs;
  double total_s = 0;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (!is_moved(specs[i].role)) continue;
    for (std::size_t offset = 0; offset < specs[i].size_bytes; offset += most_locked_bytes) {
      total_s += transfer(i, offset,
                          Bytes(run.problem.staging().pages[i].get(),
                                std::min(most_locked_bytes, specs[i].size_bytes - offset)));
    }
  }
  return total_s;
}

double time_upload(CaseRun& run, bool is_first) {
  run.device.finish();
  return over_pieces(run, holds_input, [&](std::size_t i, std::size_t offset, Bytes staged) {
    const ConstBytes input = run.problem.data().initial.buffers[i];
    if (is_first || staged.size() != input.size() ||
        holds_result(run.problem.data().specs[i].role)) {
      copy_bytes(input.subspan(offset, staged.size()), staged);
    }
    const Stopwatch stopwatch;
    run.device.upload(staged, run.work.placement->buffers()[i], offset);
    return stopwatch.elapsed_s();
  });
}

double time_download(CaseRun& run) {
  return over_pieces(run, holds_result, [&](std::size_t i, std::size_t offset, Bytes staged) {
    const Stopwatch stopwatch;
    run.device.download(run.work.placement->buffers()[i], offset, staged);
    return stopwatch.elapsed_s();
  });
}

}  // namespace

void time_round_trip(CaseRun& run, Timing& timing) {
  std::vector<double> uploads_s;
  std::vector<double> downloads_s;
  std::vector<double> totals_s;
  const Stopwatch budget;
  do {
    run.work.placement->restore();
    uploads_s.push_back(time_upload(run, totals_s.empty()));
    const Stopwatch stopwatch;
    run.work.call();
    run.device.finish();
    const double work_s = stopwatch.elapsed_s();
    downloads_s.push_back(time_download(run));
    totals_s.push_back(uploads_s.back() + work_s + downloads_s.back());
    run.verifier.check(run.work);
  } while (totals_s.size() < max_round_trips && budget.elapsed_s() < round_trip_budget_s);
  timing.upload_s = median(uploads_s);
  timing.download_s = median(downloads_s);
  timing.end_to_end_s = median(totals_s);
  timing.end_to_end_rounds_s = {median(totals_s)};
}

}  // namespace gpugauge
