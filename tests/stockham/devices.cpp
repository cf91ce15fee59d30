#include "devices.hpp"

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif
#ifdef HAVE_OPENCL
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#endif

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <thread>

#include "planner.hpp"

#ifdef HAVE_OPENCL
namespace {

using stockham::kernel_limit;

template <class Function>
Function* loaders(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// These two stand in front of the loader's, and play a driver with that limit.

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void* param_value, size_t* param_value_size_ret) {
  const cl_int status = loaders(clGetKernelWorkGroupInfo, __func__)(
      kernel, device, param_name, param_value_size, param_value, param_value_size_ret);
  if (kernel_limit > 0 && param_name == CL_KERNEL_WORK_GROUP_SIZE) {
    *static_cast<std::size_t*>(param_value) = kernel_limit;
  }
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (kernel_limit > 0 && *local_work_size > kernel_limit) return CL_INVALID_WORK_GROUP_SIZE;
  return loaders(clEnqueueNDRangeKernel, __func__)(
      command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}
#endif

namespace stockham {
namespace {

[[maybe_unused]] constexpr std::size_t shared_runs = 20;

#ifdef HAVE_CUDA
/// Runs each plan from a captured graph, with the caller's scratch space.
class CudaDevice : public TestDevice {
 public:
  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] Target target() const override { return current_cuda_target(); }

  void transform(const Transform& transform, std::size_t alternative, Bytes& input, Bytes& output,
                 Bytes& filter) override {
    const CudaPlan plan(transform, {.caller_gives_scratch = true, .alternative = alternative});
    const auto out = upload(output);
    const auto in = transform.in_place ? out : upload(input);
    const auto weights = upload(filter);
    const auto scratch = upload(Bytes(plan.scratch_bytes(), 0xFF));
    check(cudaDeviceSynchronize());
    run_as_graph(new_stream().get(), transform.in_place ? 1 : 2, [&](cudaStream_t stream) {
      plan.run(stream, {in.get(), out.get(), weights.get(), scratch.get()});
    });
    download(out, output);
    if (in != out) download(in, input);
  }

  SharedPlan share(const Transform& transform) override {
    const CudaPlan plan(transform);
    EXPECT_GT(plan.scratch_bytes(), 0);
    return [plan](std::vector<float>& input, std::size_t floats, Launching launching) {
      const auto in = upload(input);
      std::vector<float> outputs(shared_runs * floats);
      const auto out = upload(outputs);
      check(cudaStreamSynchronize(nullptr));
      const auto run_all = [&](cudaStream_t stream) {
        for (std::size_t run = 0; run < shared_runs; ++run) {
          plan.run(stream, {.input = in.get(),
                            .output = out.get(),
                            .output_offset_bytes = run * floats * sizeof(float)});
        }
      };
      const auto stream = new_stream();
      if (launching == Launching::own_stream) run_all(stream.get());
      if (launching == Launching::graph) run_as_graph(stream.get(), 1, run_all);
      // A new thread has no context.
      if (launching == Launching::default_stream) std::thread(run_all, nullptr).join();
      check(cudaStreamSynchronize(stream.get()));
      download(out, outputs);
      return outputs;
    };
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

  static std::shared_ptr<CUstream_st> new_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, cudaStreamDestroy};
  }

  static void run_as_graph(cudaStream_t stream, int runs,
                           const std::function<void(cudaStream_t)>& work) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    work(stream);
    check(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0));
    for (int run = 0; run < runs; ++run) check(cudaGraphLaunch(executable, stream));
    check(cudaStreamSynchronize(stream));
    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
  }

  template <class Value>
  static std::shared_ptr<void> upload(const std::vector<Value>& values) {
    if (values.empty()) return nullptr;
    void* address = nullptr;
    check(cudaMalloc(&address, values.size() * sizeof(Value)));
    check(cudaMemcpy(address, values.data(), values.size() * sizeof(Value), cudaMemcpyDefault));
    return {address, cudaFree};
  }

  template <class Value>
  static void download(const std::shared_ptr<void>& memory, std::vector<Value>& values) {
    check(
        cudaMemcpy(values.data(), memory.get(), values.size() * sizeof(Value), cudaMemcpyDefault));
  }
};
#endif

#ifdef HAVE_OPENCL
/// Runs each plan with its own scratch space.
class OpenclDevice : public TestDevice {
 public:
  explicit OpenclDevice(const cl::Device& device)
      : device_(device), context_(device), queue_(context_, device) {}

  [[nodiscard]] Target target() const override { return opencl_target(queue_()); }
  [[nodiscard]] bool is_gpu() const override {
    return device_.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU;
  }

  void transform(const Transform& transform, std::size_t alternative, Bytes& input, Bytes& output,
                 Bytes& filter) override {
    const OpenclPlan plan(queue_(), transform, {.alternative = alternative});
    const cl::Buffer out = upload(output);
    const cl::Buffer in = transform.in_place ? out : upload(input);
    const cl::Buffer weights = upload(filter);
    for (int run = 0; run < (transform.in_place ? 1 : 2); ++run) {
      plan.run(queue_(), {in(), out(), weights()});
    }
    queue_.enqueueReadBuffer(out, CL_TRUE, 0, output.size(), output.data());
    if (in() != out()) queue_.enqueueReadBuffer(in, CL_TRUE, 0, input.size(), input.data());
  }

  SharedPlan share(const Transform& transform) override {
    const OpenclPlan plan(queue_(), transform);
    EXPECT_GT(plan.scratch_bytes(), 0);
    return [this, plan](std::vector<float>& input, std::size_t floats, Launching /*launching*/) {
      const cl::CommandQueue queue(context_, device_);
      const cl::Buffer in(queue, input.begin(), input.end(), /*readOnly=*/true);
      std::vector<float> outputs(shared_runs * floats);
      const cl::Buffer out(queue, outputs.begin(), outputs.end(), /*readOnly=*/false);
      for (std::size_t run = 0; run < shared_runs; ++run) {
        plan.run(
            queue(),
            {.input = in(), .output = out(), .output_offset_bytes = run * floats * sizeof(float)});
      }
      queue.enqueueReadBuffer(out, CL_TRUE, 0, outputs.size() * sizeof(float), outputs.data());
      return outputs;
    };
  }

 private:
  cl::Buffer upload(Bytes& bytes) const {
    return bytes.empty() ? cl::Buffer()
                         : cl::Buffer(context_, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
};

std::vector<cl::Device> opencl_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU}) {
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> devices;
      platform.getDevices(type, &devices);
      if (!devices.empty()) return devices;
    }
  }
  return {};
}
#endif

}  // namespace

const std::vector<std::unique_ptr<TestDevice>>& test_devices() {
  static const auto all = [] {
    std::vector<std::unique_ptr<TestDevice>> devices;
#ifdef HAVE_CUDA
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) {
      devices.push_back(std::make_unique<CudaDevice>());
    }
#endif
#ifdef HAVE_OPENCL
    const std::vector<cl::Device> found = opencl_devices();
    if (!found.empty()) devices.push_back(std::make_unique<OpenclDevice>(found.front()));
#endif
    return devices;
  }();
  return all;
}

std::string ptx_from_opencl([[maybe_unused]] const Transform& transform) {
#ifdef HAVE_OPENCL
  for (const cl::Device& device : opencl_devices()) {
    if (!device.getInfo<CL_DEVICE_VENDOR>().starts_with("NVIDIA")) continue;
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    const Target target = opencl_target(queue());
    const Launch launch = outlines(transform, target).front().launches.front();
    const cl::Program program(context, write_kernel(launch, target).source);
    program.build("-cl-std=CL1.2 -w");
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    return {binaries.front().begin(), binaries.front().end()};
  }
#endif
  return "";
}

}  // namespace stockham
