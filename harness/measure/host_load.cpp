#include "measure/host_load.hpp"

#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

namespace gpugauge {
namespace {

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
  }
  return cores;
}

/// How long all processes together have run on the allowed cores.
double cores_busy_s() {
  const cpu_set_t cores = allowed_cores();
  std::ifstream stat("/proc/stat");
  double ticks = 0;
  for (std::string line; std::getline(stat, line) && line.starts_with("cpu");) {
    std::istringstream fields(line.substr(3));
    std::size_t core = 0;
    double user = 0, nice = 0, system = 0;
    if (line[3] != ' ' && fields >> core >> user >> nice >> system && CPU_ISSET(core, &cores)) {
      ticks += user + nice + system;
    }
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double process_cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

HostLoad::HostLoad() : busy_s_(cores_busy_s()), own_s_(process_cpu_s()) {}

CoreUse HostLoad::use(double own_processes, double judge_cpu_s) const {
  const cpu_set_t allowed = allowed_cores();
  const double cores = CPU_COUNT(&allowed);
  const double others_s =
      cores_busy_s() - busy_s_ - own_processes * (process_cpu_s() - own_s_ + judge_cpu_s);
  // The kernel counts each core's time in hundredths of a second.
  const double uncertain_s = 0.02 * std::sqrt(cores);
  return {cores, others_s > uncertain_s ? others_s / stopwatch_.elapsed_s() : 0};
}

}  // namespace gpugauge
