#include "measure/procedure.hpp"

#include <cmath>

#include "gpugauge/host.hpp"
#include "measure/sampling.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t max_trips = 7;
constexpr double trip_budget_s = 0.05;
constexpr std::size_t max_stem_length = 180;

std::string artifact_stem(const std::string& folder, const Case& each) {
  std::string name = each.name + "@" + each.device;
  const std::string hash = short_hash(name);
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
      },
      '_');
  if (name.size() > max_stem_length) name = name.substr(0, max_stem_length) + "-" + hash;
  return (std::filesystem::path(folder) / name).string();
}

/// Records the verdict on the last call, and returns whether that call was right.
bool verify(Bench& bench, const std::string& stem, const std::string& which_call, Result& result) {
  const Verdict verdict = bench.verify();
  keep_worst(result.accuracy, verdict.accuracy);
  const bool is_right = verdict.fault.empty();
  if (!stem.empty() && (result.artifacts.empty() || !is_right)) {
    result.artifacts = bench.problem().write_artifacts(stem, bench.results());
  }
  result.status = is_right ? Status::pass : Status::wrong;
  if (!is_right) result.message = which_call + verdict.fault;
  return is_right;
}

/// Upload, work and download on the host's clock.
void time_round_trip(Bench& bench, const Enqueue& work, Timing& timing) {
  std::vector<double> uploads_s;
  std::vector<double> downloads_s;
  std::vector<double> totals_s;
  const Stopwatch budget;
  do {
    uploads_s.push_back(bench.upload());
    const Stopwatch stopwatch;
    work();
    bench.device().finish();
    downloads_s.push_back(bench.download());
    totals_s.push_back(uploads_s.back() + stopwatch.elapsed_s());
  } while (totals_s.size() < max_trips && budget.elapsed_s() < trip_budget_s);
  timing.upload_s = median(uploads_s);
  timing.download_s = median(downloads_s);
  timing.end_to_end_s = median(totals_s);
}

/// Leaves the output of the last sample on the device. Outputs are poisoned before every sample, so
/// that the one which is checked looks like all the others to the work.
Timing time_case(Bench& bench, const Enqueue& work, const Settings& settings,
                 const Procedure& procedure, std::vector<Warning>& warnings) {
  Device& device = bench.device();
  const DeviceInfo info = device.describe();
  const TimedCall call = [&](double lead_s) {
    bench.restore();
    bench.poison_outputs();
    if (settings.cache == Cache::cold) device.evict_cache();
    device.finish();
    return device.time(work, lead_s);
  };

  Timing timing;
  if (info.needs_transfers) time_round_trip(bench, work, timing);
  const WarmUp warm = warm_up(call);
  std::vector<Sample> samples = take_samples(call, warm.lead_s);

  const std::optional<Warning> clocks = reconcile_clocks(samples, info);
  timing.rounds = {column(samples, &Sample::device_s)};
  const double median_s = median(timing.rounds.front());
  if (!info.needs_transfers) timing.end_to_end_s = median_s;
  for (const auto& warning :
       {clocks, check_ceilings(median_s, bench.problem().work(), procedure.device.ceilings, info),
        check_clock_rate(samples, warm, info)}) {
    if (warning) warnings.push_back(*warning);
  }
  return timing;
}

std::vector<double> probe_times_s(Device& device, const Probe& probe) {
  const TimedCall call = [&](double lead_s) { return device.time(probe.enqueue, lead_s); };
  std::vector<Sample> samples = take_samples(call, warm_up(call).lead_s);
  reconcile_clocks(samples, device.describe());
  return column(samples, &Sample::device_s);
}

/// A ceiling is the best that the device did.
double peak_rate(Device& device, const Probe& probe) {
  const std::vector<double> times_s = probe_times_s(device, probe);
  return probe.amount / *std::min_element(times_s.begin(), times_s.end());
}

double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

}  // namespace

void keep_worst(std::optional<Accuracy>& worst, const std::optional<Accuracy>& other) {
  if (!other) return;
  if (!worst) worst = other;
  worst->error = worse(worst->error, other->error);
  if (other->max_error) worst->max_error = worse(worst->max_error.value_or(0), *other->max_error);
}

void measure_case(Bench& bench, const Implementation& implementation, const MeasureOptions& options,
                  const Procedure& procedure, Result& result) {
  const Settings& settings = options.settings;
  const std::string stem =
      procedure.writes_artifacts ? artifact_stem(options.artifact_folder, result) : "";
  result.work = bench.problem().work();
  // The first eviction allocates. A device with no room for that skips the case, which has not
  // failed.
  if (procedure.timed && settings.cache == Cache::cold) bench.device().evict_cache();
  bench.poison_everything();
  const Stopwatch setup;
  const Enqueue work = implementation.prepare(bench.device(), result.params, bench.buffers());
  bench.device().finish();
  const double setup_s = setup.elapsed_s() + bench.locking_s();

  bench.upload();
  bench.poison_outputs();
  work();
  if (!verify(bench, stem, "", result)) return;

  if (!procedure.timed) {
    bench.restore();
    bench.poison_outputs();
    work();
    verify(bench, stem, "right at first, but on the second call: ", result);
    return;
  }
  std::vector<Warning> warnings;
  Timing timing = time_case(bench, work, settings, procedure, warnings);
  if (!verify(bench, stem, "right at first, but on the last timed call: ", result)) return;
  timing.setup_s = setup_s;
  result.time = timing;
  result.warnings = warnings;
}

Ceilings measure_ceilings(Device& device) {
  return {.copy_bytes_per_s = peak_rate(device, device.copy_probe()),
          .f32_flops_per_s = peak_rate(device, device.f32_probe()),
          .empty_kernel_s = median(probe_times_s(device, device.empty_probe()))};
}

}  // namespace gpugauge
