#include "faults.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::planted;
  plant_fft_faults(registry);
  plant_cheats(registry);
  plant_process_faults(registry);
  plant_workload_faults(registry);
}
