#include <future>
#include <thread>

#include "gpugauge/host.hpp"
#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// The card's power and clocks take this long to settle under a new load.
constexpr double settling_s = 0.35;
constexpr double energy_window_s = 1.4;
/// The host waits for the device about this often, so that the queue stays short.
constexpr double energy_batch_s = 0.02;

/// Only at the moment when the counter moves is it up to date, and reading it takes milliseconds.
/// So the power is the slope of a line through all of its steps in the window.
std::optional<double> mean_power_w(const Sensors& card, const Stopwatch& clock) {
  std::this_thread::sleep_for(std::chrono::duration<double>(settling_s));
  std::vector<double> times_s;
  std::vector<double> energies_j;
  std::optional<double> last_j;
  for (double last_s = 0; clock.elapsed_s() < settling_s + energy_window_s;) {
    const double asked_s = clock.elapsed_s();
    const std::optional<double> now_j = card.energy_j();
    const double now_s = (asked_s + clock.elapsed_s()) / 2;
    if (!now_j) return std::nullopt;
    if (last_j && *now_j > *last_j) {
      times_s.push_back((last_s + now_s) / 2);
      energies_j.push_back(*now_j);
    }
    last_s = now_s;
    last_j = now_j;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  if (times_s.size() < 2) return std::nullopt;
  const double middle_s = mean(times_s);
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    products += (times_s[i] - middle_s) * (energies_j[i] - energies_j.front());
    squares += (times_s[i] - middle_s) * (times_s[i] - middle_s);
  }
  return products / squares;
}

/// Keeps the device busy until the power is known. Returns the time a call, once it had settled.
double sustain(Device& device, const Enqueue& work, const Stopwatch& clock,
               const std::future<std::optional<double>>& power_w) {
  double counted_from_s = clock.elapsed_s();
  double now_s = counted_from_s;
  double counted_calls = 0;
  std::size_t batch = 1;
  do {
    const double start_s = now_s;
    if (start_s < settling_s) {
      counted_from_s = start_s;
      counted_calls = 0;
    }
    for (std::size_t call = 0; call < batch; ++call) work();
    device.finish();
    counted_calls += static_cast<double>(batch);
    now_s = clock.elapsed_s();
    if (now_s - start_s < energy_batch_s / 2) batch *= 2;
  } while (power_w.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  return (now_s - counted_from_s) / counted_calls;
}

/// Returns why there are no figures, or nothing.
std::string add_energy(CaseRun& run, const Sensors& card) {
  Device& device = run.device;
  const BoundWork& work = run.work;
  Result& result = run.result;
  if (std::string obstacle = why_no_loop(run); !obstacle.empty()) return obstacle;
  work.placement->restore();
  device.finish();
  const Stopwatch clock;
  auto watcher = std::async(std::launch::async, [&] { return mean_power_w(card, clock); });
  const double sustained_s = sustain(device, work.prepared.work, clock, watcher);
  const std::optional<double> power_w = watcher.get();
  work.finish_call();
  run.verifier.check(work);

  if (!power_w) return "the card's energy counter stood still";
  if (check_ceilings(sustained_s, result, work.placement->buffers(), run.procedure.device.ceilings,
                     run.info)) {
    return "back to back, the calls beat the device's ceiling, so they must skip work";
  }
  result.metrics["energy_j"] = *power_w * sustained_s;
  result.metrics["power_w"] = *power_w;
  result.metrics["sustained_s"] = sustained_s;
  return "";
}

}  // namespace

void measure_energy(CaseRun& run) {
  const std::string obstacle = run.sensors && run.sensors->energy_j()
                                   ? add_energy(run, *run.sensors)
                                   : "the driver offers no energy counter for this device";
  if (!obstacle.empty()) run.result.message = "no energy figures: " + obstacle;
}

}  // namespace gpugauge
