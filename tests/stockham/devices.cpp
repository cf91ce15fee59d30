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

#include "planner.hpp"

namespace stockham {
namespace {

#ifdef HAVE_CUDA
/// Runs each plan from a captured graph, with the caller's scratch space.
class CudaDevice : public TestDevice {
 public:
  [[nodiscard]] bool is_gpu() const override { return true; }

  void transform(const Transform& transform, std::size_t alternative, Bytes& input, Bytes& output,
                 Bytes& filter) override {
    const CudaPlan plan(transform, {.caller_gives_scratch = true, .alternative = alternative});
    const auto out = upload(output);
    const auto in = transform.in_place ? out : upload(input);
    const auto weights = upload(filter);
    const auto scratch = upload(Bytes(plan.scratch_bytes(), 0xFF));
    check(cudaDeviceSynchronize());
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    plan.run(stream, {in.get(), out.get(), weights.get(), scratch.get()});
    check(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0));
    for (int run = 0; run < (transform.in_place ? 1 : 2); ++run) {
      check(cudaGraphLaunch(executable, stream));
    }
    check(cudaMemcpy(output.data(), out.get(), output.size(), cudaMemcpyDeviceToHost));
    if (in != out) check(cudaMemcpy(input.data(), in.get(), input.size(), cudaMemcpyDeviceToHost));
    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

  static std::shared_ptr<void> upload(const Bytes& bytes) {
    if (bytes.empty()) return nullptr;
    void* address = nullptr;
    check(cudaMalloc(&address, bytes.size()));
    check(cudaMemcpy(address, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    return {address, cudaFree};
  }
};
#endif

#ifdef HAVE_OPENCL
/// Runs each plan with its own scratch space.
class OpenclDevice : public TestDevice {
 public:
  explicit OpenclDevice(const cl::Device& device)
      : device_(device), context_(device), queue_(context_, device) {}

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
