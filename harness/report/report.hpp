#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpugauge/module.hpp"

/// A report as C++ values. docs/report.md describes each field.
namespace gpugauge {

enum class Status { pass, unsupported, skipped, wrong, error, crash, timeout, unverified };

std::string_view name_of(Status status);

/// Any but `pass`, `unsupported` and `skipped`.
bool is_failure(Status status);

/// A time that another tool's file has in place of samples.
struct TimeFigure {
  /// Such as "cold median". Only figures of one name compare.
  std::string name{};
  double time_s = 0;
  /// The standard deviation of the samples' logarithms.
  double log_deviation = 0;
  bool operator==(const TimeFigure&) const = default;
};

/// Whose timestamps a time comes from. On `cpu` there is only the host's.
enum class Clock { device, host };

std::string_view name_of(Clock clock);

struct Timing {
  /// Every sample, one list a worker process.
  std::vector<std::vector<double>> rounds{};
  std::optional<double> setup_s{};
  std::optional<double> upload_s{};
  std::optional<double> download_s{};
  std::optional<double> end_to_end_s{};
  std::optional<double> plan_s{};
  bool host_timed = false;
  /// Each round's own `end_to_end_s`.
  std::vector<double> end_to_end_rounds_s{};
  /// The best first, which is also the one sample in `rounds`. Not saved.
  std::vector<TimeFigure> figures{};
  Clock clock = Clock::device;
  /// The host's time to launch one call, and each round's time a call in a plain loop of calls.
  std::optional<double> enqueue_s{};
  std::vector<double> loop_rounds_s{};
  bool operator==(const Timing&) const = default;
};

/// One implementation of one problem on one device.
struct Case {
  /// WORKLOAD/PARAMS/BACKEND/IMPL
  std::string name{};
  std::string workload{};
  Params params{};
  std::string backend{};
  std::string impl{};
  std::string device{};
  std::string host{};
  bool operator==(const Case&) const = default;
};

/// One set of tunables that a search tried.
struct Candidate {
  Params config{};
  Status status = Status::unverified;
  std::string message{};
  std::optional<double> time_s{};
  std::string plan{};
};

/// "BLOCK=64,UNROLL=2"
std::string config_text(const Params& config);

/// One stretch of a soak. `time_s` is a call's, with its share of the checking.
struct SoakPoint {
  double at_s = 0;
  double time_s = 0;
  std::optional<double> power_w{};
  std::optional<double> clock_mhz{};
  std::optional<double> temperature_c{};
};

struct Soak {
  double seconds = 0;
  std::uint64_t calls = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<SoakPoint> series{};
};

/// What became of a case. Only a check of its output makes it a `pass`.
struct Result : Case {
  Status status = Status::unverified;
  std::string message{};
  std::optional<Accuracy> accuracy{};
  std::optional<Work> work{};
  std::optional<Timing> time{};
  std::vector<Warning> warnings{};
  Artifacts artifacts{};
  /// Further measures, each with its unit in its name.
  std::map<std::string, double> metrics{};
  std::optional<std::uint64_t> calls_checked{};
  std::optional<bool> deterministic{};
  std::optional<bool> second_input{};
  std::string plan{};
  std::optional<std::uint64_t> scratch_bytes{};
  /// The tunables that it ran with, and those that were tried.
  std::optional<Params> config{};
  std::vector<Candidate> candidates{};
  /// What one call launches, with `--explain`.
  std::vector<KernelRecord> kernels{};
  /// The types and shapes of the problem's buffers, as "x f32[64,96], y f32[64]".
  std::string arrays{};
  /// What the problem stands for, if it has a name.
  std::string title{};
  std::optional<Soak> soak{};
};

struct Ceilings {
  std::optional<double> copy_bytes_per_s{};
  std::optional<double> f32_flops_per_s{};
  std::optional<double> empty_kernel_s{};
  std::optional<double> clock_tick_s{};
  std::optional<double> f64_flops_per_s{};
  std::optional<double> f16_flops_per_s{};
  std::optional<double> upload_bytes_per_s{};
  std::optional<double> download_bytes_per_s{};
  std::optional<double> f8_flops_per_s{};
  std::optional<double> i8_flops_per_s{};
  bool operator==(const Ceilings&) const = default;
};

struct DeviceRecord {
  std::string id{};
  std::string backend{};
  DeviceType type = DeviceType::gpu;
  std::string name{};
  std::string host{};
  std::string driver{};
  std::uint64_t memory_bytes = 0;
  std::map<std::string, std::string> libraries{};
  Ceilings ceilings{};
  /// Reasons to doubt all of its times.
  std::vector<Warning> warnings{};
  std::optional<CardState> state{};
  /// Saved as "uuid".
  std::string card{};
  /// Only one process may open it at a time.
  bool is_exclusive = false;
  std::string pci_bus_id{};
  /// The card's counts of faults, before the run and after it.
  std::map<std::string, double> health_before{};
  std::map<std::string, double> health_after{};
  bool operator==(const DeviceRecord&) const = default;
};

/// What a machine has, and what it lacks.
struct Survey {
  std::vector<DeviceRecord> devices;
  std::vector<Unavailable> unavailable;
};

enum class Cache { cold, warm };

std::string_view name_of(Cache cache);
std::string_view name_of(DeviceType type);

struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
  bool operator==(const Shard&) const = default;
};

/// A file of the user's code.
struct PluginFile {
  std::string name{};
  std::string sha256{};
  bool operator==(const PluginFile&) const = default;
};

/// Each member has a row in `all_settings`.
struct Settings {
  std::uint64_t seed = 1;
  Cache cache = Cache::cold;
  std::uint64_t rounds = 3;
  bool timing = true;
  /// The rounds shared one process, so their spread understates the noise.
  bool in_process = false;
  /// Without them, a pass says nothing of stray writes.
  bool guard_zones = true;
  bool tune = false;
  std::optional<double> limit{};
  std::optional<Shard> shard{};
  /// A hash of the problems that were selected, before sharding: equal in all shards of one run.
  std::string selection{};
  std::vector<PluginFile> plugins{};
  /// The same text in the two reports of one `run --against`, and otherwise empty.
  std::string pairing{};
  bool energy = false;
  bool explain = false;
  bool operator==(const Settings&) const = default;
};

/// What the flags, the report, the worker, `--resume`, `merge` and `diff` know of a setting.
struct Setting {
  const char* key;
  std::variant<bool Settings::*, std::uint64_t Settings::*, Cache Settings::*,
               std::optional<Shard> Settings::*, std::string Settings::*,
               std::optional<double> Settings::*, std::vector<PluginFile> Settings::*>
      member;
  /// The flag of `run`, or null. One without a `value_name` turns the default round.
  const char* flag = nullptr;
  const char* value_name = nullptr;
  const char* help = nullptr;
  /// False for what only says which cases ran.
  bool affects_results = true;
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

std::span<const Setting> all_settings();
std::string text_of(const Setting& setting, const Settings& settings);

struct Tool {
  std::string version{};
  std::string commit{};
  std::string compiler{};
  std::vector<std::string> command{};
  bool operator==(const Tool&) const = default;
};

/// The state of the user's git repository.
struct Revision {
  std::string commit{};
  /// Empty on a detached HEAD.
  std::string branch{};
  /// The commit's.
  std::string date{};
  /// A tracked file differs from the commit.
  bool dirty = false;
  bool operator==(const Revision&) const = default;
};

/// The tool that wrote a file. Only gpugauge verifies what it times.
enum class Origin { gpugauge, google_benchmark, nvbench };

std::string_view name_of(Origin origin);

struct Report {
  bool complete = false;
  std::string label{};
  std::string started{};
  Tool tool{};
  Settings settings{};
  std::vector<Unavailable> unavailable{};
  std::vector<DeviceRecord> devices{};
  std::vector<Result> results{};
  /// Saved as "source".
  std::optional<Revision> revision{};
  std::map<std::string, std::string> meta{};
  /// Neither is saved. `source` is the argument that named the file.
  Origin origin = Origin::gpugauge;
  std::string source{};
};

}  // namespace gpugauge
