#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "report/report_json.hpp"
#include "supervise/supervisor.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

void print_survey(const Survey& survey) {
  for (const DeviceRecord& device : survey.devices) {
    const char* processor = device.type == DeviceType::gpu ? "GPU" : "CPU";
    std::vector<std::string> facts{
        device.type == DeviceType::accelerator ? "accelerator" : processor,
        fmt::format("{:.1f} GiB", static_cast<double>(device.memory_bytes) * 0x1p-30),
        "driver " + device.driver};
    for (const auto& [name, version] : device.libraries) {
      facts.push_back(fmt::format("{} {}", name, version));
    }
    fmt::print("{:<10}{}\n{:<10}{}\n", device.id, printable(device.name), "",
               printable(fmt::format("{}", fmt::join(facts, ", "))));
  }
  if (!survey.unavailable.empty()) fmt::print("\nUnavailable\n");
  for (const Unavailable& missing : survey.unavailable) {
    fmt::print("  {}: {}\n", missing.what, printable(missing.why));
    if (!missing.cure.empty()) fmt::print("    Fix: {}\n", printable(missing.cure));
  }
}

struct Devices {
  ProcessOptions options;
  bool json = false;

  void declare(Flags& flags) {
    flags.flag("--json", json, "Print JSON");
    declare_plugins(flags, options.plugins);
  }

  [[nodiscard]] int run() const {
    Selection everything;
    const Catalog catalog = Processes(options).load_catalog(everything);
    const Survey survey = DeviceFinder(catalog, options, {}).survey();
    if (json) {
      fmt::print("{}", survey_json(survey));
    } else {
      print_survey(survey);
    }
    return exit_ok;
  }
};

}  // namespace

Command devices_command() {
  return {"devices",
          "What can run here; what cannot, why, and the fix",
          {"gpugauge devices", "gpugauge devices --json"},
          declare_options<Devices>};
}

}  // namespace gpugauge
