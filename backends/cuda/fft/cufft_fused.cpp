#include <nvrtc.h>

#include <cctype>
#include <limits>

#include "cuda/fft/cufft_plan.hpp"
#include "cuda/nvrtc.hpp"
#include "embedded/fft_callbacks_cuh.hpp"
#include "embedded/fft_decibels_cuh.hpp"

#define GPUGAUGE_NVRTC(call) check_nvrtc((call), #call)

namespace gpugauge::cuda {
namespace {

void check_nvrtc(nvrtcResult status, std::string_view call) {
  if (status == NVRTC_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("{} failed: {}", call.substr(0, call.find('(')), nvrtcGetErrorString(status)));
}

/// The code that cuFFT links at planning.
std::string compile_for_linking(const Device& device, const std::string& source) {
  nvrtcProgram program = nullptr;
  GPUGAUGE_NVRTC(
      nvrtcCreateProgram(&program, source.c_str(), "fft_callbacks.cu", 0, nullptr, nullptr));
  const std::shared_ptr<nvrtcProgram> owner(&program, nvrtcDestroyProgram);
  const std::string architecture =
      fmt::format("--gpu-architecture=compute_{}",
                  known_architecture(device.properties().major * 10 + device.properties().minor));
  const std::array options{architecture.c_str(), "--std=c++17", "--relocatable-device-code=true",
                           "--dlink-time-opt"};
  const nvrtcResult status = nvrtcCompileProgram(program, options.size(), options.data());
  std::size_t size_bytes = 0;
  if (status != NVRTC_SUCCESS) {
    GPUGAUGE_NVRTC(nvrtcGetProgramLogSize(program, &size_bytes));
    std::vector<char> log(size_bytes);
    GPUGAUGE_NVRTC(nvrtcGetProgramLog(program, log.data()));
    throw std::runtime_error(fmt::format("NVRTC cannot compile the callback: {}", log.data()));
  }
  GPUGAUGE_NVRTC(nvrtcGetLTOIRSize(program, &size_bytes));
  std::string code(size_bytes, '\0');
  GPUGAUGE_NVRTC(nvrtcGetLTOIR(program, code.data()));
  return code;
}

/// A function of fft_callbacks.cuh.
struct Callback {
  std::string name;
  cufftXtCallbackType type;
  /// What it gets as its caller's data.
  Buffer argument;
  std::string definitions{};
};

/// The definitions that every callback needs. Indices of 32 bits divide several times faster.
std::string definitions_for(const fft::Transform& transform, std::size_t input_bytes) {
  const std::size_t largest_index = std::max(transform.batch * transform.points(), input_bytes);
  return fmt::format(
      "using Real = {0};\nusing Complex = {0}2;\nusing Index = unsigned{1};\n"
      "#define POINTS {2}\n#define BINS {3}\n",
      transform.is_f64 ? "double" : "float",
      largest_index > std::numeric_limits<std::uint32_t>::max() ? " long long" : "",
      transform.points(), transform.bins());
}

Prepared plan_fused(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out, const std::vector<Callback>& callbacks) {
  // cuFFT reads these when it makes the plan.
  std::vector<std::string> codes;
  std::vector<void*> arguments;
  std::string names;
  for (const Callback& callback : callbacks) {
    std::string macro = callback.name;
    for (char& letter : macro) letter = static_cast<char>(std::toupper(letter));
    codes.push_back(compile_for_linking(
        device, fmt::format("{}{}#define {}\n{}{}", definitions_for(transform, in.size_bytes),
                            callback.definitions, macro, embedded::fft_decibels_cuh,
                            embedded::fft_callbacks_cuh)));
    arguments.push_back(callback.argument.as<void>());
    names += (names.empty() ? " with " : " and ") + callback.name;
  }
  Prepared prepared = cufft::prepare(device, transform, in, out, [&](cufftHandle plan) {
    for (std::size_t i = 0; i < callbacks.size(); ++i) {
      GPUGAUGE_CUFFT(cufftXtSetJITCallback(plan, callbacks[i].name.c_str(), codes[i].data(),
                                           codes[i].size(), callbacks[i].type, &arguments[i]));
    }
  });
  prepared.work = [callbacks, work = prepared.work] { work(); };
  prepared.plan += names;
  return prepared;
}

Prepared plan_power(Device& device, fft::Transform transform, const Buffer& in, const Buffer& out,
                    std::vector<Callback> callbacks) {
  transform.kind = fft::Kind::r2c;
  // A plan of several kernels keeps partial results in its output, so that must hold whole bins.
  const Buffer spectra = fft::allocate_spectra(device, transform);
  callbacks.push_back(
      {"store_decibels", transform.is_f64 ? CUFFT_CB_ST_COMPLEX_DOUBLE : CUFFT_CB_ST_COMPLEX, out});
  Prepared prepared = plan_fused(device, transform, in, spectra, callbacks);
  prepared.scratch_bytes = prepared.scratch_bytes.value_or(0) + spectra.size_bytes;
  return prepared;
}

Prepared prepare_power(Device& device, const Params& params, Buffers buffers) {
  return plan_power(device, fft::transform_of(params), buffers[fft::input_buffer],
                    buffers[fft::output_buffer], {});
}

/// The product goes into the inverse's loads, or into the forward transform's stores.
Prepared prepare_convolve(Device& device, const Params& params, Buffers buffers) {
  using namespace convolve;
  const Convolution convolution = convolution_of(params);
  const fft::ConvolutionSpectra spectra(device, convolution, buffers[output_buffer]);
  const bool is_f64 = convolution.forward.is_f64;
  std::vector<Callback> in_forward;
  std::vector<Callback> in_inverse;
  if (params.has("product") && params.text("product") == "store") {
    in_forward.push_back({"store_product",
                          is_f64 ? CUFFT_CB_ST_COMPLEX_DOUBLE : CUFFT_CB_ST_COMPLEX,
                          buffers[filter_buffer]});
  } else {
    in_inverse.push_back({"load_product", is_f64 ? CUFFT_CB_LD_COMPLEX_DOUBLE : CUFFT_CB_LD_COMPLEX,
                          buffers[filter_buffer]});
  }
  Prepared prepared = fft::chained(
      {plan_fused(device, convolution.forward, buffers[input_buffer], spectra.buffer, in_forward),
       plan_fused(device, spectra.inverse, spectra.buffer, buffers[output_buffer], in_inverse)});
  prepared.scratch_bytes = prepared.scratch_bytes.value_or(0) + spectra.scratch_bytes;
  prepared.alternatives = {{{"product", "load"}}, {{"product", "store"}}};
  return prepared;
}

Prepared prepare_spectrogram(Device& device, const Params& params, Buffers buffers) {
  using namespace spectrogram;
  const Spectrogram problem = spectrogram_of(params);
  const Callback frame{
      "load_frame", CUFFT_CB_LD_REAL, upload_table(device, problem.weights()),
      fmt::format("using Sample = {};\n#define HOP {}\n#define FRAMES {}\n#define SAMPLES {}\n",
                  problem.sample_type == types::i16 ? "short" : "float", problem.hop,
                  problem.frames(), problem.samples)};
  return plan_power(device, problem.transform(), buffers[input_buffer], buffers[output_buffer],
                    {frame});
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  const auto add = [&](const char* workload, const char* summary, auto prepare,
                       std::vector<std::string> honours = {}) {
    Implementation fused = cuda::implementation(workload, "cufft-fused", summary, prepare);
    fused.honours = std::move(honours);
    registry.add(std::move(fused));
  };
  add("fft", "cuFFT, with the decibels of power in a callback", cuda::prepare_power,
      {"n", "batch", "kind=power", "type", "signal", "layout=rows", "layout=columns"});
  add("convolve", "cuFFT, with the product in a callback", cuda::prepare_convolve);
  add("spectrogram", "cuFFT, with frames and decibels in callbacks", cuda::prepare_spectrogram);
}
