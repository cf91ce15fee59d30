// Times many plans of each transform on the current CUDA device, for scripts/fit_stockham.py.
//
// A line of input is a kind, a type, a batch and a shape: "r2c f32 4 96 96". A negative batch is
// the fastest axis. A line of output is that, a plan, its cold time and its estimate's terms.

#include <atomic>
#include <future>
#include <iostream>
#include <iterator>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include "planner.hpp"

namespace stockham {
namespace {

/// Of each stage's schedules: the first few, and a few drawn from those that follow.
constexpr std::size_t best_tried = 4;
constexpr std::size_t others_tried = 4;
constexpr std::size_t others_drawn_from = 60;
constexpr std::size_t weights_tried = 4;
constexpr std::size_t buffer_bytes = std::size_t{3} << 30U;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

Transform parse(const std::string& line) {
  const std::map<std::string, Kind> kinds{{"r2c", Kind::r2c},
                                          {"c2r", Kind::c2r},
                                          {"c2c", Kind::c2c},
                                          {"power", Kind::power},
                                          {"convolve_real", Kind::convolve_real},
                                          {"convolve_complex", Kind::convolve_complex}};
  const std::map<std::string, Type> types{
      {"f32", Type::f32}, {"f64", Type::f64}, {"f16", Type::f16}};
  std::istringstream words(line);
  std::string kind;
  std::string type;
  long batch = 0;
  words >> kind >> type >> batch;
  Transform transform{{std::istream_iterator<std::size_t>(words), {}},
                      std::size_t(std::abs(batch)),
                      kinds.at(kind),
                      types.at(type)};
  if (batch < 0) transform.input_strides = transform.output_strides = {1, transform.batch};
  return transform;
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
  return recipes;
}

/// Fills the cache on disk, on all cores.
void compile_all(const std::vector<std::vector<Recipe>>& problems, const Target& target) {
  std::vector<const Launch*> launches;
  for (const std::vector<Recipe>& recipes : problems) {
    for (const Recipe& recipe : recipes) {
      for (const Launch& launch : recipe.launches) launches.push_back(&launch);
    }
  }
  const int architecture = cuda_architecture();
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::set<std::string> begun;
  std::vector<std::future<void>> workers(std::thread::hardware_concurrency());
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < launches.size(); i = next++) {
        const std::string source = write_kernel(*launches[i], target).source;
        std::unique_lock lock(mutex);
        if (!begun.insert(source).second) continue;
        lock.unlock();
        compile_with_nvrtc(source, architecture);
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// Reading leaves no dirty line in the cache. It also outlasts the enqueueing of what follows.
__global__ void evict_cache(const int4* words, int* never) {
  if (words[blockIdx.x * blockDim.x + threadIdx.x].x == 1) *never = 1;
}

double median_ns(const CudaRun& run, const CudaBuffers& buffers, void* evicting) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times_ms;
  for (float total_ms = 0; times_ms.size() < 3 || (times_ms.size() < 15 && total_ms < 1);
       total_ms += times_ms.back()) {
    evict_cache<<<1 << 16, 256>>>(static_cast<int4*>(evicting), static_cast<int*>(evicting));
    check(cudaEventRecord(start));
    run(nullptr, buffers);
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&times_ms.emplace_back(), start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::ranges::sort(times_ms);
  return 1e6 * times_ms[times_ms.size() / 2];
}

void* allocate() {
  void* address = nullptr;
  check(cudaMalloc(&address, buffer_bytes));
  check(cudaMemset(address, 0x3C, buffer_bytes));
  return address;
}

void time_plans() {
  const Target target = current_cuda_target();
  std::vector<std::string> names;
  std::vector<std::vector<Recipe>> problems;
  for (std::string line; std::getline(std::cin, line);) {
    names.push_back(line);
    problems.push_back(candidates(parse(line), target));
  }
  compile_all(problems, target);
  const CudaBuffers buffers{allocate(), allocate(), allocate(), allocate()};
  void* evicting = allocate();
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::vector<std::future<CudaRun>> loading;
    for (const Recipe& recipe : problems[i])
      loading.push_back(std::async(std::launch::async, load_on_cuda, recipe, target));
    for (const auto& each : loading) each.wait();
    for (std::size_t k = 0; k < loading.size(); ++k) {
      const Recipe& recipe = problems[i][k];
      if (std::max({recipe.input_bytes, recipe.output_bytes, recipe.scratch_bytes}) >
          buffer_bytes) {
        throw Unsupported(names[i] + " is too large");
      }
      std::cout << names[i] << '\t' << describe(recipe) << '\t'
                << median_ns(loading[k].get(), buffers, evicting);
      for (const double term : terms_of(recipe, target)) std::cout << '\t' << term;
      std::cout << std::endl;
    }
  }
}

}  // namespace
}  // namespace stockham

int main() try { stockham::time_plans(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
