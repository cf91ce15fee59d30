#include <fmt/format.h>

#include <deque>
#include <future>
#include <mutex>
#include <numeric>

#include "benchfile/offer.hpp"
#include "judge/problem_data.hpp"
#include "report/report_json.hpp"

namespace gpugauge {
namespace {

/// The latest kernels of one file, and its compile errors. Several threads may fill it at once.
class KernelCache {
 public:
  explicit KernelCache(Compiler compiler) : compiler_(std::move(compiler)) {}

  CompiledKernel compile(Device& device, const JsonNode& described) {
    const KernelSource source{described.at("file").text(), described.at("entry").text(),
                              described.texts_of("options")};
    // With --in-process, a device may have been closed and opened again.
    const std::string key =
        fmt::format("{} {} {}", device.describe().id, fmt::ptr(device.native_queue()),
                    fmt::join(source.options, "\n"));
    return entry(key, [this, &device, source] { return compiler_.compile(device, source); }).get();
  }

 private:
  static constexpr std::size_t most_kept = 256;
  using Entry = std::pair<std::string, std::shared_future<CompiledKernel>>;

  std::shared_future<CompiledKernel> entry(const std::string& key,
                                           const std::function<CompiledKernel()>& make) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(kept_, key, &Entry::first);
    if (found != kept_.end()) return found->second;
    if (kept_.size() == most_kept) kept_.pop_front();
    return kept_.emplace_back(key, std::async(std::launch::deferred, make)).second;
  }

  Compiler compiler_;
  std::mutex mutex_;
  std::deque<Entry> kept_;
};

Compiler compiler_for(const std::string& backend, const Registry& plugins, const Catalog& catalog) {
  for (const Registry* registry : {&plugins, &catalog.registry}) {
    for (const Compiler& compiler : registry->compilers) {
      if (compiler.backend == backend) return compiler;
    }
  }
  std::string why = "there is no compiler for " + backend;
  for (const Unavailable& missing : catalog.unavailable) {
    if (missing.what == backend + "/compiler") why = explain(missing);
  }
  return {backend,
          [why](Device&, const KernelSource&) -> CompiledKernel { throw std::runtime_error(why); }};
}

Json buffer_json(const Buffer& buffer) {
  const BufferSpec& spec = *buffer.spec;
  const ElementType type = spec.type.value_or(types::u8);
  std::vector<std::size_t> shape = spec.shape;
  // An array with no axes is a scalar, but a buffer with no shape is a row.
  if (!spec.type || (shape.empty() && spec.elements() != 1)) {
    shape = {spec.size_bytes / type.size_bytes()};
  }
  std::vector<std::size_t> strides = spec.strides;
  if (strides.empty()) {
    strides.resize(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::size_t{1},
                        std::multiplies());
  }
  return {{"name", spec.name},
          {"is_output", holds_result(spec.role)},
          {"address", reinterpret_cast<std::uintptr_t>(buffer.handle.get())},
          {"size_bytes", buffer.size_bytes},
          {"type", type.name},
          {"shape", shape},
          {"strides", strides},
          {"reference_strides", spec.reference_strides}};
}

Enqueue zeroing(Device& device, const Buffer& buffer) {
  if (buffer.size_bytes % sizeof(std::uint32_t) == 0) {
    return [&device, buffer] { device.fill(buffer, 0); };
  }
  const Buffer zeros = upload_table(device, std::vector<std::byte>(buffer.size_bytes));
  return [&device, zeros, buffer] { device.copy(zeros, buffer); };
}

Prepared bind_launch(Device& device, const CompiledKernel& kernel, const JsonNode& described,
                     Buffers buffers) {
  const std::vector<JsonNode> arguments = described.items_of("arguments");
  require_matching_arguments(kernel.parameter_types, arguments, buffers);
  KernelLaunch launch{described.counts_of("grid"), described.counts_of("block"),
                      described.at("shared_bytes").count()};
  launch.cluster = described.counts_of("cluster");
  launch.is_cooperative = described.at("cooperative").boolean();
  for (const JsonNode& argument : arguments) {
    KernelLaunch::Argument& added = launch.arguments.emplace_back();
    if (const auto position = argument.find("buffer")) added.buffer = buffers[position->count()];
    added.local_bytes = argument.count_or("local", 0);
    added.box = argument.counts_of("box");
    added.swizzle_bytes = argument.count_or("swizzle", 0);
    for (const std::size_t byte : argument.counts_of("bytes")) {
      added.value.push_back(static_cast<std::byte>(byte));
    }
  }
  Prepared prepared = kernel.bind(launch);
  std::vector<Enqueue> steps;
  for (const std::size_t position : described.counts_of("zeroed")) {
    steps.push_back(zeroing(device, buffers[position]));
  }
  steps.push_back(prepared.work);
  prepared.work = in_sequence(steps);
  prepared.scratch_bytes = described.at("scratch_bytes").count();
  return prepared;
}

Prepared bind_function(const JsonNode& bound) {
  const auto function = std::make_shared<python::Object>(bound.at("number").count());
  Prepared prepared = [function] { function->call(1); };
  prepared.repeat = [function](std::size_t calls) { function->call(calls); };
  prepared.after = [function] { function->finish_call(); };
  prepared.is_host_timed = bound.at("host_timed").boolean();
  return prepared;
}

/// A kernel's failures come from C++, which knows nothing of the line that declared it.
template <class Action>
auto at_place(const std::string& place, const Action& action) {
  try {
    return action();
  } catch (const OutOfMemory&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(place + ": " + error.what());
  }
}

/// Arrays carry their types and strides, so even values that are `opt_in` are on offer.
std::vector<std::string> everything_of(const Workload& workload) {
  std::vector<std::string> honoured;
  for (const Parameter& parameter : workload.parameters) {
    honoured.push_back(parameter.name);
    for (const std::string& choice : parameter.choices) {
      honoured.push_back(parameter.name + "=" + choice);
    }
  }
  return honoured;
}

}  // namespace

Implementation bench_implementation(const JsonNode& declared, const std::string& backend,
                                    const Workload* workload, const Registry& plugins,
                                    const Catalog& catalog) {
  Implementation made{declared.at("workload").text(), backend, declared.at("name").text(),
                      declared.at("summary").text()};
  if (workload != nullptr) made.honours = everything_of(*workload);
  const std::uint64_t number = declared.at("number").count();
  const auto kernels = std::make_shared<KernelCache>(compiler_for(backend, plugins, catalog));
  made.prepare = [number, kernels, place = declared.at("place").text()](
                     Device& device, const Params& params, Buffers buffers) {
    const python::Reply reply =
        python::prepare(number, params, json_list(buffers, buffer_json), device);
    const JsonNode root = reply->root();
    if (root.find("number")) return bind_function(root);
    Prepared prepared;
    for (const JsonNode& each : root.items_of("alternatives")) {
      prepared.alternatives.push_back(params_from(each));
    }
    if (!prepared.alternatives.empty()) return prepared;
    prepared = at_place(place, [&] {
      return bind_launch(device, kernels->compile(device, root.at("source")), root.at("launch"),
                         buffers);
    });
    prepared.work = [place, launch = prepared.work] { at_place(place, launch); };
    return prepared;
  };
  made.runs_in_setup = declared.at("has_setup").boolean();
  if (declared.at("has_scratch").boolean()) {
    made.scratch = [number](const Params& params) {
      const python::Reply reply = python::scratch(number, params);
      std::vector<BufferSpec> specs;
      for (const auto& [name, size] : reply->root().at("sizes").members()) {
        specs.push_back({name, Role::output, size.count()});
      }
      return specs;
    };
  }
  if (declared.at("is_kernel").boolean()) {
    made.precompile = [number, kernels](Device& device, const Params& params) {
      kernels->compile(device, python::kernel_source(number, params)->root());
    };
  }
  return made;
}

}  // namespace gpugauge
