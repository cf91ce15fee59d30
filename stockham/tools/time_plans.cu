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
#include <iostream>
#include <random>
#include <thread>

#include "planner.hpp"
#include "problems.hpp"

namespace stockham {
namespace {

/// Of each stage's schedules: the first few, and a few drawn from those that follow.
constexpr std::size_t best_tried = 4;
constexpr std::size_t others_tried = 4;
constexpr std::size_t others_drawn_from = 60;
constexpr std::size_t weights_tried = 4;
constexpr std::size_t buffer_bytes = std::size_t{3} << 30U;
constexpr unsigned evicting_threads = 1U << 24U;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

/// Each outline; the best two with one stage's schedule changed; and the outlines under other
/// weights, which also split long lines in other ways.
std::vector<Recipe> candidates(const Transform& transform, const Target& target) {
  const std::vector<Recipe> bases = outlines(transform, target);
  std::vector<Recipe> recipes = bases;
  std::mt19937 random(1);
  for (std::size_t base = 0; base < std::min<std::size_t>(bases.size(), 2); ++base) {
    for (std::size_t i = 0; i < bases[base].launches.size(); ++i) {
      if (bases[base].launches[i].fusion) continue;
      std::vector<Schedule> schedules =
          schedules_for(bases[base].launches[i].stages.front(), target);
      schedules.resize(std::min(schedules.size(), others_drawn_from));
      if (schedules.size() > best_tried)
        std::shuffle(schedules.begin() + best_tried, schedules.end(), random);
      for (std::size_t k = 1;
           k < std::min(schedules.size(), (best_tried + others_tried) / (base + 1)); ++k) {
        recipes.push_back(rescheduled(bases[base], i, schedules[k], target));
      }
    }
  }
  std::lognormal_distribution<double> factor;
  for (std::size_t i = 0; i < weights_tried; ++i) {
    Target other = target;
    for (double& weight : other.weights) weight *= factor(random);
    for (Recipe& recipe : outlines(transform, other)) add_if_new(recipes, std::move(recipe));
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
    for (std::size_t i = first; i < problems.size(); i += processes) {
      for (const Recipe& recipe : candidates(parse_problem(problems[i]), api.target))
        api.load(recipe);
    }
    std::_Exit(0);
  }
  while (wait(nullptr) > 0) continue;
}

template <class Api, class Run>
double median_ns(Api& api, const Run& run) {
  std::vector<double> times_ns;
  for (double total_ns = 0; times_ns.size() < 5 || (times_ns.size() < 15 && total_ns < 1e6);
       total_ns += times_ns.back()) {
    times_ns.push_back(api.time_ns(run));
  }
  std::ranges::sort(times_ns);
  return times_ns[times_ns.size() / 2];
}

template <class Api>
void time_plans(const std::string& api_name) {
  std::vector<std::string> problems;
  for (std::string line; std::getline(std::cin, line);) problems.push_back(line);
  compile_all<Api>(problems);
  Api api;
  while (api.buffers.size() < 5) api.add_buffer();
  for (const std::string& problem : problems) {
    const std::vector<Recipe> recipes = candidates(parse_problem(problem), api.target);
    std::vector<std::future<decltype(api.load({}))>> loading;
    for (const Recipe& recipe : recipes)
      loading.push_back(std::async(std::launch::async, [&] { return api.load(recipe); }));
    for (const auto& each : loading) each.wait();
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      std::cout << api_name << ' ' << problem << '\t' << describe(recipes[i]) << '\t'
                << median_ns(api, loading[i].get());
      for (const double term : terms_of(recipes[i], api.target)) std::cout << '\t' << term;
      std::cout << std::endl;
    }
  }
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
