// Times many plans of each transform on a GPU, for scripts/fit_stockham.py.
//
//   stockham-time-plans cuda|opencl < problems > times
//
// A line of input is a problem, as problems.hpp has it. A line of output is that, a plan, its cold
// time and its estimate's terms.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <sys/wait.h>
#include <unistd.h>

#include <CL/opencl.hpp>
#include <future>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "planner.hpp"
#include "problems.hpp"

namespace stockham {
namespace {

constexpr std::size_t outlines_tried = 6;
constexpr std::size_t outlines_varied = 3;
/// Of a stage's schedules: the first few, and as many drawn from those that follow.
constexpr std::size_t schedules_tried = 4;
constexpr std::size_t schedules_drawn_from = 40;
constexpr std::size_t weights_tried = 4;
constexpr std::size_t buffer_bytes = std::size_t{3} << 30U;
constexpr std::size_t sample_bytes = std::size_t{1} << 18U;
constexpr unsigned evicting_threads = 1U << 24U;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

/// The best few outlines of each kind; the best with one stage's schedule changed; and the best
/// under other weights, which also split long lines in other ways.
std::vector<Recipe> candidates(const Transform& transform, const Target& target) {
  std::vector<Recipe> recipes;
  std::vector<Recipe> bases;
  std::map<std::pair<bool, bool>, std::size_t> kinds;
  for (const Recipe& recipe : outlines(transform, target)) {
    const auto has = [&](auto is) { return std::ranges::any_of(recipe.launches, is); };
    const bool fuses = has([](const Launch& each) { return each.fusion.has_value(); });
    const bool shares = has([](const Launch& each) {
      return each.stages.back().shared_axis.phases > 1 ||
             each.stages.front().shared_axis.phases > 1;
    });
    const std::size_t rank = kinds[{fuses, shares}]++;
    if (rank < outlines_tried / (fuses ? 2 : 1)) recipes.push_back(recipe);
    if (!fuses && rank < (shares ? outlines_varied - 1 : 1)) bases.push_back(recipe);
  }
  std::mt19937 random(1);
  for (const Recipe& base : bases) {
    for (std::size_t i = 0; i < base.launches.size(); ++i) {
      const Stage& stage = base.launches[i].stages.front();
      std::vector<Schedule> schedules =
          cheapest(schedules_for(stage, target), schedules_drawn_from, stage, target);
      const std::size_t first = schedules_tried * (base.launches.size() == 1 ? 3 : 1);
      if (schedules.size() > first)
        std::shuffle(schedules.begin() + first, schedules.end(), random);
      schedules.resize(std::min(schedules.size(), 2 * first));
      for (const Schedule& each : schedules)
        add_if_new(recipes, rescheduled(base, i, each, target));
    }
  }
  std::lognormal_distribution<double> factor(0, 0.6);
  for (std::size_t i = 0; i < weights_tried; ++i) {
    Target other = target;
    for (double& weight : other.weights) weight *= factor(random);
    add_if_new(recipes, outlines(transform, other).front());
  }
  for (const Recipe& recipe : recipes) {
    if (std::ranges::max(recipe.needs, {}, &Need::bytes).bytes > buffer_bytes)
      throw Unsupported(describe(recipe) + " is too large");
  }
  return recipes;
}

/// Reading leaves no dirty line in the cache. It also outlasts the enqueueing of what follows.
__global__ void evict_cache(int4* words) {
  if (words[blockIdx.x * blockDim.x + threadIdx.x].x == 1) words->y = 1;
}

/// Noise that is finite in every type. Constant data would draw less power, and run faster.
__global__ void fill(unsigned* words) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned mixed = i * 0x9E3779B9U;
  words[i] = ((mixed ^ mixed >> 15U) * 0x85EBCA6BU & 0x83FF83FFU) | 0x38003800U;
}

constexpr const char* opencl_tools = R"(
kernel void evict_cache(global int4* words) { if (words[get_global_id(0)].x == 1) words->y = 1; }
kernel void fill(global uint* words) {
  const uint mixed = (uint)get_global_id(0) * 0x9E3779B9U;
  words[get_global_id(0)] = ((mixed ^ mixed >> 15) * 0x85EBCA6BU & 0x83FF83FFU) | 0x38003800U;
})";

struct Cuda {
  Target target = current_cuda_target();
  std::vector<void*> buffers{};
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;

  CudaRun load(const Recipe& recipe) const { return load_on_cuda(recipe, target); }

  void add_buffer() {
    check(cudaMalloc(&buffers.emplace_back(), buffer_bytes));
    fill<<<buffer_bytes / 4 / 256, 256>>>(static_cast<unsigned*>(buffers.back()));
  }

  void clear_output(std::size_t offset_bytes, std::size_t bytes) const {
    check(cudaMemset(static_cast<char*>(buffers[1]) + offset_bytes, 0, bytes));
  }

  void read_output(std::size_t offset_bytes, std::size_t bytes, void* to) const {
    check(cudaMemcpy(to, static_cast<char*>(buffers[1]) + offset_bytes, bytes, cudaMemcpyDefault));
  }

  double time_ns(const CudaRun& run) {
    if (start == nullptr) check(cudaEventCreate(&start));
    if (stop == nullptr) check(cudaEventCreate(&stop));
    evict_cache<<<evicting_threads / 256, 256>>>(static_cast<int4*>(buffers[4]));
    check(cudaEventRecord(start));
    run(nullptr, {buffers[0], buffers[1], buffers[2], buffers[3]});
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float time_ms = 0;
    check(cudaEventElapsedTime(&time_ms, start, stop));
    return 1e6 * time_ms;
  }
};

struct Opencl {
  cl::Context context{CL_DEVICE_TYPE_GPU};
  cl::CommandQueue queue{context, CL_QUEUE_PROFILING_ENABLE};
  cl::Program tools{context, opencl_tools, /*build=*/true};
  Target target = opencl_target(queue());
  std::vector<cl::Buffer> buffers{};

  OpenclRun load(const Recipe& recipe) const { return load_on_opencl(queue(), recipe, target); }

  cl::Event launch(const char* name, std::size_t threads) {
    return cl::KernelFunctor<cl::Buffer>(tools, name)({queue, cl::NDRange(threads)},
                                                      buffers.back());
  }

  void add_buffer() {
    buffers.emplace_back(context, CL_MEM_READ_WRITE, buffer_bytes);
    launch("fill", buffer_bytes / 4);
  }

  void clear_output(std::size_t offset_bytes, std::size_t bytes) const {
    queue.enqueueFillBuffer(buffers[1], cl_uchar{0}, offset_bytes, bytes);
  }

  void read_output(std::size_t offset_bytes, std::size_t bytes, void* to) const {
    queue.enqueueReadBuffer(buffers[1], /*blocking=*/true, offset_bytes, bytes, to);
  }

  double time_ns(const OpenclRun& run) {
    launch("evict_cache", evicting_threads);
    const cl::Event before = launch("evict_cache", evicting_threads);
    run(queue(), {buffers[0](), buffers[1](), buffers[2](), buffers[3]()});
    const cl::Event after = launch("evict_cache", 1);
    queue.finish();
    return double(after.getProfilingInfo<CL_PROFILING_COMMAND_START>() -
                  before.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  }
};

/// Fills the caches on disk. Compilers hold locks, so it takes processes to use all cores.
template <class Api>
void compile_all(const std::vector<std::string>& problems) {
  const unsigned processes = std::thread::hardware_concurrency();
  for (unsigned first = 0; first < processes; ++first) {
    if (fork() != 0) continue;
    const Api api;
    for (const std::string& problem : problems) {
      std::set<std::string> seen;
      for (const Recipe& recipe : candidates(parse_problem(problem), api.target)) {
        for (const Launch& launch : recipe.launches) {
          const Recipe alone{.launches = {launch}};
          const std::string name = problem + describe(alone);
          if (std::hash<std::string>()(name) % processes == first && seen.insert(name).second)
            api.load(alone);
        }
      }
    }
    std::_Exit(0);
  }
  while (wait(nullptr) > 0) continue;
}

/// The mean of the middle half. Short times fall into two groups, between which a median jumps.
template <class Api, class Run>
double typical_ns(Api& api, const Run& run) {
  std::vector<double> times_ns;
  for (double total_ns = 0; times_ns.size() < 4 || (times_ns.size() < 32 && total_ns < 1e6);
       total_ns += times_ns.back()) {
    times_ns.push_back(api.time_ns(run));
  }
  std::ranges::sort(times_ns);
  const std::size_t quarter = times_ns.size() / 4;
  return std::reduce(times_ns.begin() + quarter, times_ns.end() - quarter) /
         double(times_ns.size() - 2 * quarter);
}

/// Both ends of what a plan writes.
template <class Real, class Api, class Run>
std::vector<double> sample_of(Api& api, const Run& run, std::size_t output_bytes) {
  const std::size_t bytes = std::min(sample_bytes, output_bytes);
  const std::size_t count = bytes / sizeof(Real);
  std::vector<Real> sample(2 * count);
  for (const std::size_t end : {0, 1}) api.clear_output(end * (output_bytes - bytes), bytes);
  api.time_ns(run);
  for (const std::size_t end : {0, 1})
    api.read_output(end * (output_bytes - bytes), bytes, &sample[end * count]);
  return {sample.begin(), sample.end()};
}

bool agree(const std::vector<double>& first, const std::vector<double>& second) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    difference += std::pow(first[i] - second[i], 2);
    size += std::pow(first[i], 2);
  }
  return difference < 1e-8 * size;
}

template <class Api>
void time_plans(const std::string& api_name) {
  std::vector<std::string> problems;
  for (std::string line; std::getline(std::cin, line);) problems.push_back(line);
  compile_all<Api>(problems);
  Api api;
  while (api.buffers.size() < 5) api.add_buffer();
  bool all_agree = true;
  std::cout << "problem\tplan\tns";
  for (const char* name : term_names) std::cout << '\t' << name;
  std::cout << '\n' << std::setprecision(4);
  for (const std::string& problem : problems) {
    const Transform transform = parse_problem(problem);
    const std::vector<Recipe> recipes = candidates(transform, api.target);
    std::vector<std::future<decltype(api.load({}))>> loading;
    for (const Recipe& recipe : recipes)
      loading.push_back(std::async(std::launch::async, [&] { return api.load(recipe); }));
    for (const auto& each : loading) each.wait();
    std::vector<double> first_sample;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      const auto run = loading[i].get();
      const std::size_t output_bytes = recipes[i].needs[Role::output].bytes;
      const auto sample = transform.type == Type::f64 ? sample_of<double>(api, run, output_bytes)
                                                      : sample_of<float>(api, run, output_bytes);
      if (i == 0) first_sample = sample;
      if (bytes_of(transform.type) > 2 && !agree(first_sample, sample)) {
        std::cerr << problem << ": " << describe(recipes[i]) << " disagrees with the first plan\n";
        all_agree = false;
        continue;
      }
      std::cout << api_name << ' ' << problem << '\t' << describe(recipes[i]) << '\t'
                << std::lround(typical_ns(api, run));
      for (const double term : terms_of(recipes[i], api.target)) std::cout << '\t' << term;
      std::cout << std::endl;
    }
  }
  if (!all_agree) throw Error("some plans are wrong");
}

}  // namespace
}  // namespace stockham

int main(int count, char** arguments) try {
  const std::string api = count == 2 ? arguments[1] : "";
  if (api == "cuda") {
    stockham::time_plans<stockham::Cuda>(api);
  } else if (api == "opencl") {
    stockham::time_plans<stockham::Opencl>(api);
  } else {
    throw std::invalid_argument("usage: stockham-time-plans cuda|opencl < problems > times");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
