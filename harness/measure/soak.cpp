#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "gpugauge/host.hpp"
#include "measure/phases.hpp"

namespace gpugauge {
namespace {

constexpr double share_of_free_memory = 0.9;
/// A tiny case would take longer to spread over the card than to run.
constexpr double most_spreading_s = 30;
constexpr std::size_t most_soak_placements = 8192;
/// The card idles once a batch, while the host reads one digest.
constexpr double soak_batch_s = 0.05;
constexpr double turn_s = 1;
constexpr double most_points = 300;
constexpr int calls_to_show_determinism = 10;

/// Neighbouring placements, whose calls are enqueued together.
struct Batch {
  std::span<const BoundWork> works;
  std::vector<Buffer> results;
  /// Once its calls have been checked one by one.
  std::optional<std::uint64_t> digest;
};

class Soaker {
 public:
  explicit Soaker(CaseRun& run)
      : run_(run), sensors_(run.device.sensors()), soak_(run.result.soak.emplace()) {
    if (sensors_) uncorrected_ = sensors_->health()["ecc_uncorrected"];
  }

  void run() {
    const Stopwatch stopwatch;
    for (int call = 0; call < calls_to_show_determinism; ++call) plain_call(run_);
    const double call_s = stopwatch.elapsed_s() / calls_to_show_determinism;
    if (run_.result.deterministic == true) right_digest_ = run_.work.placement->digest_results()();
    if (!spread()) return;
    const Stopwatch second;
    plain_call(run_);
    std::vector<Batch> batches = batches_of(
        static_cast<std::size_t>(soak_batch_s / std::min(call_s, second.elapsed_s())) + 1);
    for (std::size_t next = 0; soak_.seconds < run_.procedure.soak_s && add_point(batches, next);) {
    }
    for (const BoundWork& work : works_) {
      at_placement(work, [&] { run_.verifier.check_surroundings(*work.placement); });
    }
  }

 private:
  /// Returns false if it was told to stop.
  bool goes_on(double now_s) {
    if (now_s - last_turn_s_ < turn_s) return true;
    last_turn_s_ = now_s;
    return run_.setting.wait_for_turn(true);
  }

  bool spread() {
    std::uint64_t each_bytes = run_.result.scratch_bytes.value_or(0);
    for (const BufferSpec& spec : run_.problem.data().specs) {
      each_bytes += spec.aliases ? 0 : spec.size_bytes * (needs_restoring(spec.role) ? 2 : 1);
    }
    const auto free_bytes = [&]() -> std::uint64_t {
      const auto told = sensors_ ? sensors_->free_bytes() : std::nullopt;
      return told.value_or(run_.info.memory_bytes -
                           std::min(run_.info.memory_bytes, works_.size() * each_bytes));
    };
    works_.push_back(run_.work);
    const auto spared_bytes = static_cast<std::uint64_t>(
        (1 - share_of_free_memory) * static_cast<double>(free_bytes() + each_bytes));
    // The host needs its own memory.
    const bool is_own_memory = run_.info.type == DeviceType::gpu && !run_.info.shares_host_memory;
    const Stopwatch stopwatch;
    try {
      while (works_.size() < (is_own_memory ? most_soak_placements : 2) &&
             free_bytes() > spared_bytes + each_bytes &&
             stopwatch.elapsed_s() < std::min(most_spreading_s, run_.procedure.soak_s)) {
        works_.push_back(prepare_beside(run_, run_.problem.placement(works_.size())));
        if (!goes_on(stopwatch.elapsed_s())) return false;
      }
    } catch (const OutOfMemory&) {
      run_.device.finish();
    }
    last_turn_s_ = 0;
    soak_.memory_bytes = works_.size() * each_bytes;
    return true;
  }

  [[nodiscard]] std::vector<Batch> batches_of(std::size_t size) const {
    std::vector<Batch> batches;
    for (std::size_t first = 0; first < works_.size(); first += size) {
      Batch& batch = batches.emplace_back();
      batch.works = std::span(works_).subspan(first, std::min(size, works_.size() - first));
      for (const BoundWork& work : batch.works) {
        std::ranges::copy(work.placement->results(), std::back_inserter(batch.results));
      }
    }
    return batches;
  }

  template <class Check>
  void at_placement(const BoundWork& work, const Check& check) {
    try {
      check();
    } catch (const WrongOutput& wrong) {
      throw WrongOutput(fmt::format("after {:.0f} s, in placement {} of {}: {}", soak_.seconds,
                                    &work - works_.data() + 1, works_.size(), wrong.what()));
    }
  }

  void check_alone(const BoundWork& work) {
    if (right_digest_ && work.placement->digest_results()() == right_digest_) return;
    run_.verifier.check(work);
    if (right_digest_) {
      throw WrongOutput(
          "its output is within the limit, but its bits are not those of every call before");
    }
  }

  void run_batch(Batch& batch) {
    PendingDigest pending;
    const Sample sample = run_.device.time(
        [&] {
          for (const BoundWork& work : batch.works) {
            work.placement->restore();
            work.call();
          }
          pending = run_.work.placement->digest(batch.results);
        },
        0);
    soak_.seconds += sample.host_s;
    soak_.calls += batch.works.size();
    const std::uint64_t digest = pending();
    if (digest == batch.digest) return;
    const Stopwatch checking;
    for (const BoundWork& work : batch.works) at_placement(work, [&] { check_alone(work); });
    // Work that never repeats its bits spends most of its time here.
    if (!right_digest_) soak_.seconds += checking.elapsed_s();
    if (batch.digest && right_digest_) {
      throw WrongOutput(
          fmt::format("after {:.0f} s, one output was read twice, and gave other bits each time",
                      soak_.seconds));
    }
    batch.digest = digest;
  }

  /// The driver takes milliseconds to answer, so it is asked beside the work.
  [[nodiscard]] std::pair<SoakPoint, double> read_card() const {
    if (!sensors_) return {};
    const CardState state = sensors_->state();
    const auto reading = [&](const char* key) {
      return state.readings.contains(key) ? std::optional(state.readings.at(key)) : std::nullopt;
    };
    return {{0, 0, sensors_->power_w(), reading("sm_clock_mhz"), reading("temperature_c")},
            sensors_->health()["ecc_uncorrected"]};
  }

  /// Returns false if it was told to stop.
  bool add_point(std::vector<Batch>& batches, std::size_t& next) {
    const double whole_s = run_.procedure.soak_s;
    const double from_s = soak_.seconds;
    const double length_s =
        std::clamp(whole_s / 20, whole_s / most_points, std::max(1.0, whole_s / most_points));
    const std::uint64_t calls_before = soak_.calls;
    std::future<std::pair<SoakPoint, double>> reading;
    bool is_wanted = true;
    while (is_wanted && soak_.seconds < std::min(from_s + length_s, whole_s)) {
      run_batch(batches[next++ % batches.size()]);
      if (!reading.valid()) {
        reading = std::async(std::launch::async, [this] { return read_card(); });
      }
      is_wanted = goes_on(soak_.seconds);
    }
    auto [point, uncorrected] = reading.get();
    point.at_s = soak_.seconds;
    point.time_s = (soak_.seconds - from_s) / static_cast<double>(soak_.calls - calls_before);
    soak_.series.push_back(point);
    if (uncorrected > uncorrected_) {
      throw WrongOutput(
          fmt::format("after {:.0f} s, the card had {:g} new uncorrectable ECC errors",
                      soak_.seconds, uncorrected - uncorrected_));
    }
    return is_wanted;
  }

  CaseRun& run_;
  std::unique_ptr<Sensors> sensors_;
  Soak& soak_;
  std::vector<BoundWork> works_;
  /// For work that repeats its bits.
  std::optional<std::uint64_t> right_digest_;
  double uncorrected_ = 0;
  double last_turn_s_ = 0;
};

}  // namespace

void soak_card(CaseRun& run) { Soaker(run).run(); }

}  // namespace gpugauge
