#include "on_device.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "catalog/modules.hpp"

namespace gpugauge {
namespace {

const Registry& registry() {
  static const Catalog catalog = load_catalog({});
  return catalog.registry;
}

Device* find_device(const std::string& backend, DeviceType type) {
  // Never destroyed: at exit, the drivers may have gone first.
  static auto& found = *new std::map<std::string, Discovery>;
  for (const Backend& each : registry().backends) {
    if (each.name == backend && !found.contains(backend)) found[backend] = each.discover();
  }
  for (const auto& device : found[backend].devices) {
    if (device->describe().type == type) return device.get();
  }
  return nullptr;
}

}  // namespace

void OnDevice::SetUp() {
  backend_ = GetParam().substr(0, GetParam().find('_'));
  device_ = find_device(backend_, GetParam().ends_with("gpu") ? DeviceType::gpu : DeviceType::cpu);
  if (device_ == nullptr) GTEST_SKIP() << "no such device";
  device_->activate();
}

void OnDevice::expect_output(const std::string& workload, const Params& params,
                             const std::vector<HostBuffer>& initial, std::size_t output,
                             const HostBuffer& expected) {
  std::size_t implementations = 0;
  for (const Implementation& each : registry().implementations) {
    if (each.workload != workload || each.backend != backend_) continue;
    ++implementations;
    std::vector<Buffer> buffers;
    buffers.reserve(initial.size());
    for (const HostBuffer& contents : initial) buffers.push_back(upload_table(*device_, contents));
    const Enqueue work = each.prepare(*device_, params, buffers);
    work();
    device_->finish();
    HostBuffer found(expected.size());
    device_->download(buffers[output], 0, found);
    EXPECT_EQ(std::memcmp(found.data(), expected.data(), found.size()), 0)
        << each.name << " is wrong from byte "
        << std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
  }
  EXPECT_GT(implementations, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, OnDevice,
                         testing::Values("cpu", "opencl_cpu", "cuda_gpu", "opencl_gpu"),
                         [](const auto& kind) { return kind.param; });

}  // namespace gpugauge
