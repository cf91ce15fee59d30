// A whole backend and a workload as a plug-in: two simulated devices that add 1 to n words.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "gpugauge/check.hpp"
#include "gpugauge/module.hpp"
#include "mock_device.hpp"

namespace gpugauge::mock {
namespace {

using Word = std::uint32_t;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class Increment final : public Problem {
 public:
  explicit Increment(const ProblemSpec& spec)
      : size_bytes_(checked_size(spec.params.count("n"), sizeof(Word))) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    const Role role = setting("MOCK_KEEPS_INPUT").empty() ? Role::consumed : Role::input;
    return {{"input", role, size_bytes_}, {"output", Role::output, size_bytes_}};
  }
  void generate(std::span<Bytes> initial) override {
    const std::span<Word> input = view_as<Word>(initial[0]);
    std::iota(input.begin(), input.end(), 0);
  }
  [[nodiscard]] Work work() const override { return {.bytes = 2 * size_bytes_}; }
  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_exact("output", view_as<Word>(results[1]),
                       [](std::size_t i) { return static_cast<Word>(i + 1); });
  }

 private:
  std::size_t size_bytes_;
};

struct Call {
  Device& device;
  Word* input;
  Word* output;
  std::size_t n;

  /// Spoils its input, which the harness must restore. It runs at half the copy rate when cold.
  void run() const {
    for (std::size_t i = 0; i < n; ++i) output[i] = ++input[i];
    const auto bytes = static_cast<double>(2 * n * sizeof(Word));
    device.bill.device_s = std::max((device.is_cold ? 2 : 1) * bytes / copy_bytes_per_s, launch_s);
  }
};

Discovery discover() {
  if (setting("MOCK_DRIVER") == "crashes") std::abort();
  Discovery discovery;
  for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu}) {
    // Only the GPU is one that the mock of NVML knows.
    const std::string last_byte = type == DeviceType::gpu ? "ff" : "00";
    discovery.devices.push_back(std::make_unique<Device>(
        DeviceInfo{.id = "mock:" + std::to_string(discovery.devices.size()),
                   .type = type,
                   .name = type == DeviceType::gpu ? "Mock GPU" : "Mock CPU",
                   .driver = "1" + setting("MOCK_DRIVER"),
                   .memory_bytes = 16U << 20U,
                   .max_buffer_bytes = 4U << 20U,
                   .cache_bytes = 4096,
                   .card = "00010203-0405-0607-0809-0a0b0c0d0e" + last_byte}));
  }
  return discovery;
}

/// Logs its process, and stops for good at the size that has a file called hold-N.
void log_and_hold(const Call& call) {
  call.run();
  if (call.device.is_timing) return;
  std::ofstream("calls.log", std::ios::app) << call.n << ' ' << getpid() << '\n';
  if (!std::filesystem::remove("hold-" + std::to_string(call.n))) return;
  while (true) pause();
}

void add_implementations(Registry& registry) {
  const auto add = [&](const char* name, const std::function<void(const Call&)>& work) {
    registry.add(Implementation{
        "increment", "mock", name, "for the harness's tests",
        [work](gpugauge::Device& device, const Params& params, Buffers buffers) -> Enqueue {
          const Call call{static_cast<Device&>(device), buffers[0].as<Word>(),
                          buffers[1].as<Word>(), params.count("n")};
          call.device.clock_rate = 1;
          return [work, call] { work(call); };
        }});
  };
  const auto afterwards = [&](const char* name, void (*meddle)(const Call&)) {
    add(name, [meddle](const Call& call) {
      call.run();
      if (call.device.is_timing) meddle(call);
    });
  };
  afterwards("other-stream", [](const Call& call) { call.device.bill.unseen_s = 10e-3; });
  afterwards("no-timestamps", [](const Call& call) { call.device.bill.has_timestamps = false; });
  afterwards("too-fast", [](const Call& call) { call.device.bill.device_s /= 10; });
  afterwards("a-little-fast", [](const Call& call) { call.device.bill.device_s /= 2.8; });
  afterwards("no-launch", [](const Call& call) { call.device.bill.device_s = idle_s; });
  afterwards("overheats", [](const Call& call) { call.device.clock_rate *= 0.99; });
  afterwards("wrong-when-timed", [](const Call& call) { call.output[7] = 0; });
  afterwards("wrong-in-round-2", [](const Call& call) {
    static const bool is_first_process = std::filesystem::create_directory("round-1");
    if (!is_first_process) call.output[7] = 0;
  });
  // Under a soak, each call takes a tenth of a second of the device's clock, which they count.
  if (!setting("MOCK_AGES").empty()) {
    const auto ageing = [&](const char* name, void (*act)(const Call&, double age_s)) {
      add(name, [act](const Call& call) {
        static double age_s = 0;
        call.run();
        if (!call.device.is_timing) return;
        call.device.bill.unseen_s += 0.1;
        act(call, age_s += 0.1);
      });
    };
    ageing("sound", [](const Call&, double) {});
    ageing("flips", [](const Call& call, double age_s) {
      call.output[7] ^= age_s > 60 && age_s < 60.15 ? 1U : 0U;
    });
    ageing("heats",
           [](const Call& call, double age_s) { call.device.bill.unseen_s += age_s / 2000; });
  }
  add("lazy", [](const Call& call) {
    if (is_poison(call.output[0])) call.run();
  });
  // These keep their input, and take 2 ms of real time, so they can be called back to back.
  const auto steady = [](const Call& call) {
    for (std::size_t i = 0; i < call.n; ++i) call.output[i] = call.input[i] + 1;
    call.device.bill.device_s = 2e-3;
    if (!call.device.is_timing) usleep(2000);
  };
  if (!setting("MOCK_KEEPS_INPUT").empty()) {
    add("steady", steady);
    add("wrong-back-to-back", [steady](const Call& call) {
      const bool is_repeated = !is_poison(call.output[0]);
      steady(call);
      if (is_repeated) call.output[7] = 0;
    });
    add("idle-back-to-back", [steady](const Call& call) {
      if (is_poison(call.output[0])) steady(call);
    });
  }
  add("honest", &Call::run);
  add("logged", log_and_hold);
}

}  // namespace
}  // namespace gpugauge::mock

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Workload{
      .name = "increment",
      .summary = "adds 1 to each word",
      .parameters =
          {{.name = "n", .default_value = std::int64_t{1000}, .main = true, .help = "the words"}},
      .make_problem = [](const ProblemSpec& spec) {
        return std::make_unique<mock::Increment>(spec);
      }});
  const std::string misspelt = mock::setting("MOCK_BACKEND_NAME");
  const auto open_cards = [] {
    const std::string card = mock::setting("MOCK_OPEN_CARD");
    return card.empty() ? std::vector<std::string>{} : std::vector{card};
  };
  registry.add(Backend{.name = misspelt.empty() ? "mock" : misspelt,
                       .discover = mock::discover,
                       .runs = {mock::setting("MOCK_RUNS")},
                       .open_cards = open_cards});
  const auto add_product = [&](const ElementType& type, double flops_per_s) {
    registry.add(MatrixProbe{"mock", type, [flops_per_s](Device& device) {
                               return static_cast<mock::Device&>(device).probe(flops_per_s);
                             }});
  };
  add_product(types::f64, 1e11);
  add_product(types::f16, 8e12);
  mock::add_implementations(registry);
}
