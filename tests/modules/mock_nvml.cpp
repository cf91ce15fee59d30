// Stands in for libnvidia-ml.so.1: one card, which draws a steady 200 W. MOCK_NVML names a quirk.
#include <chrono>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

bool has_quirk(const char* name) {
  const char* quirk = std::getenv("MOCK_NVML");
  return quirk != nullptr && std::strcmp(quirk, name) == 0;
}

template <class Number>
int give(Number* answer, unsigned long long value) {
  *answer = static_cast<Number>(value);
  return 0;
}

struct Process {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int nvmlInit_v2() { return has_quirk("no-driver") ? not_found : 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** card) {
  *card = nullptr;
  return std::strcmp(uuid, "GPU-00010203-0405-0607-0809-0a0b0c0d0eff") == 0 ? 0 : not_found;
}

int nvmlDeviceGetClockInfo(void* /*card*/, int clock, unsigned* mhz) {
  return give(mhz, clock == 2 ? 2600 : 1700);
}

int nvmlDeviceGetMaxClockInfo(void* /*card*/, int /*clock*/, unsigned* mhz) {
  return give(mhz, 1900);
}

int nvmlDeviceGetEnforcedPowerLimit(void* /*card*/, unsigned* milliwatts) {
  return give(milliwatts, 350'000);
}

int nvmlDeviceGetTemperature(void* /*card*/, int /*sensor*/, unsigned* celsius) {
  return give(celsius, 61);
}

int nvmlDeviceGetCurrPcieLinkGeneration(void* /*card*/, unsigned* /*generation*/) {
  return not_supported;
}

int nvmlDeviceGetComputeMode(void* /*card*/, int* mode) {
  return give(mode, has_quirk("exclusive") ? 3 : 0);
}

/// Idle, at its power limit and too hot.
int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* bits) {
  return give(bits, 0x01 | 0x04 | 0x20);
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, unsigned long long* millijoules) {
  if (has_quirk("no-counter")) return not_supported;
  const auto steps =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  return give(millijoules, has_quirk("stuck-counter") ? 1 : 20'000 * steps);
}

/// As in a container, no id is the caller's. The first process has two contexts.
int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, unsigned* count, Process* processes) {
  processes[0].pid = processes[1].pid = 5'000'000;
  processes[2].pid = 5'000'001;
  return give(count, has_quirk("two-processes") ? 3 : 2);
}
}
#pragma GCC visibility pop
