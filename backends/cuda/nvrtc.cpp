#include "nvrtc.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <regex>
#include <set>

#include "image_cache.hpp"

namespace gpugauge::cuda {
namespace {

namespace fs = std::filesystem;

/// What nvcc gives a file before it includes anything. The name of an instance of
/// `gpugauge_signature` spells out the entry's parameters.
constexpr const char* wrapper = R"(#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.4426950408889634074
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_2_SQRTPI 1.12837916709551257390
namespace std {{
using ::size_t, ::ptrdiff_t, ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::copysign, ::ldexp;
using ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::sqrt, ::cbrt, ::hypot;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc;
using ::floor, ::ceil, ::trunc, ::round, ::rint, ::nearbyint, ::isnan, ::isinf, ::isfinite;
}}
#include "{}"
template <class Kernel> __global__ void gpugauge_signature() {{}}
)";

/// NVRTC has no host headers, yet kernels that were written for nvcc include these.
std::map<std::string, std::string> standard_headers() {
  const std::string as_std = "namespace std { using namespace cuda::std; }\n";
  const std::string integers = R"(#include <cuda/std/climits>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
using cuda::std::int8_t, cuda::std::int16_t, cuda::std::int32_t, cuda::std::int64_t;
using cuda::std::uint8_t, cuda::std::uint16_t, cuda::std::uint32_t, cuda::std::uint64_t;
using cuda::std::intptr_t, cuda::std::uintptr_t;
)" + as_std;
  std::map<std::string, std::string> headers;
  for (const char* name : {"climits", "limits.h", "cstddef", "stddef.h", "cstdint", "stdint.h"}) {
    headers[name] = integers;
  }
  for (const char* name : {"array", "bit", "limits", "tuple", "type_traits", "utility"}) {
    headers[name] = fmt::format("#include <cuda/std/{}>\n{}", name, as_std);
  }
  // What these offer to device code is built in, or in `wrapper`.
  for (const char* name : {"cfloat", "float.h", "cassert", "assert.h", "cmath", "math.h", "cstdio",
                           "stdio.h", "cstdlib", "stdlib.h", "cuda_runtime.h"}) {
    headers[name] = "";
  }
  headers["algorithm"] =
      "#include <cuda/std/__algorithm/clamp.h>\n#include <cuda/std/__algorithm/max.h>\n"
      "#include <cuda/std/__algorithm/min.h>\n" +
      as_std;
  headers["cuda.h"] =
      "#pragma once\ntypedef struct alignas(64) CUtensorMap_st { unsigned long long opaque[16]; } "
      "CUtensorMap;\n" +
      integers;
  return headers;
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

/// Its name has the whole of its version.
fs::path nvrtc_library() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&nvrtcVersion), &library) == 0) {
    throw std::runtime_error("cannot find NVRTC's own file");
  }
  return fs::canonical(library.dli_fname);
}

/// The toolkit's headers lie beside NVRTC's own folder, in an installation as in NVIDIA's wheels.
/// PyTorch brings an NVRTC of its own, but no CUB.
std::vector<fs::path> toolkit_includes() {
  const fs::path beside = nvrtc_library().parent_path().parent_path() / "include";
  const fs::path built_with = GPUGAUGE_CUDA_INCLUDE_DIR;
  const bool is_whole = fs::exists(beside / "cuda_fp16.h") &&
                        (fs::exists(beside / "cub") || fs::exists(beside / "cccl/cub"));
  const fs::path folder = is_whole || !fs::exists(built_with) ? beside : built_with;
  return {folder, folder / "cccl"};
}

std::vector<std::string> options_for(const KernelSource& source, const std::string& target) {
  std::vector<std::string> options = source.options;
  const auto unless_given = [&](const char* brief, const char* full,
                                const std::string& value = "") {
    const auto gives_it = [&](const std::string& option) {
      return option.starts_with(brief) || option.starts_with(full);
    };
    if (std::ranges::none_of(source.options, gives_it)) {
      options.push_back(brief + (value.empty() ? "" : "=" + value));
    }
  };
  unless_given("-arch", "--gpu-architecture", target);
  unless_given("-std", "--std", "c++20");
  // For profilers and sanitizers. It does not change the code.
  unless_given("-lineinfo", "--generate-line-info");
  // A plain constexpr helper is then a device function.
  options.emplace_back("--device-as-default-execution-space");
  options.push_back("-I" + source.file.parent_path().string());
  for (const fs::path& folder : toolkit_includes()) options.push_back("-I" + folder.string());
  return options;
}

/// From "void gpugauge_signature<void (float const*, int)>()".
std::vector<std::string> parameters_in(const char* mangled) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free);
  if (!demangled) throw std::runtime_error(fmt::format("cannot read the signature {}", mangled));
  const std::string_view name = demangled.get();
  std::vector<std::string> parameters(1);
  int depth = 0;
  for (const char letter : name.substr(name.find('(') + 1)) {
    if (letter == '(' || letter == '<') ++depth;
    if ((letter == ')' || letter == '>') && --depth < 0) break;
    if (letter == ',' && depth == 0) {
      parameters.emplace_back();
    } else if (letter != ' ' || !parameters.back().empty()) {
      parameters.back() += letter;
    }
  }
  std::erase(parameters, "");
  return parameters;
}

/// NVRTC refuses the byte-order mark that Windows editors write, so it gets those of the user's
/// files that have one from memory. `texts` holds each by the name that includes it.
void read_marked_files(const std::string& name, const fs::path& file,
                       std::map<std::string, std::string>& texts, std::set<fs::path>& seen) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  static const std::regex include(R"(#[ \t]*include[ \t]*"([^"\n]+)\")");
  if (!fs::is_regular_file(file)) return;
  std::ifstream stream(file);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  if (text.starts_with(mark)) texts[name] = text.substr(mark.size());
  if (!seen.insert(fs::canonical(file)).second) return;
  for (std::sregex_iterator it(text.begin(), text.end(), include), end; it != end; ++it) {
    read_marked_files(it->str(1), file.parent_path() / it->str(1), texts, seen);
  }
}

class Program {
 public:
  explicit Program(const fs::path& file) {
    std::map<std::string, std::string> texts = standard_headers();
    std::set<fs::path> seen;
    read_marked_files(file.string(), file, texts, seen);
    std::vector<const char*> names;
    std::vector<const char*> headers;
    for (const auto& [name, text] : texts) {
      names.push_back(name.c_str());
      headers.push_back(text.c_str());
    }
    check(nvrtcCreateProgram(&handle_, fmt::format(wrapper, file.string()).c_str(), "entry=",
                             static_cast<int>(names.size()), headers.data(), names.data()));
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { static_cast<void>(nvrtcDestroyProgram(&handle_)); }

  [[nodiscard]] nvrtcProgram get() const { return handle_; }

  template <class GetSize, class Get>
  [[nodiscard]] std::string fetch(GetSize get_size, Get get_text) const {
    std::size_t size_bytes = 0;
    check(get_size(handle_, &size_bytes));
    std::string text(size_bytes, '\0');
    if (size_bytes != 0) check(get_text(handle_, text.data()));
    return text;
  }

  [[nodiscard]] const char* lowered(const std::string& expression) const {
    const char* name = nullptr;
    check(nvrtcGetLoweredName(handle_, expression.c_str(), &name));
    return name;
  }

 private:
  nvrtcProgram handle_ = nullptr;
};

KernelImage compile_with(const KernelSource& source, std::vector<std::string> options) {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  // NVRTC's own cache spares only the last step, and has one thread compile at a time.
  if (std::pair(major, minor) >= std::pair(12, 9)) options.emplace_back("--no-cache");
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);

  const Program program(source.file);
  const std::string signature = fmt::format("gpugauge_signature<decltype({})>", source.entry);
  check(nvrtcAddNameExpression(program.get(), source.entry.c_str()));
  check(nvrtcAddNameExpression(program.get(), signature.c_str()));
  if (nvrtcCompileProgram(program.get(), static_cast<int>(words.size()), words.data()) !=
      NVRTC_SUCCESS) {
    const std::string log = program.fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    throw std::runtime_error(fmt::format("{} does not compile with the entry {}:\n{}",
                                         source.file.filename().string(), source.entry,
                                         log.c_str()));
  }
  std::string code = program.fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
  if (code.empty()) code = program.fetch(nvrtcGetPTXSize, nvrtcGetPTX);
  return {code, program.lowered(source.entry), parameters_in(program.lowered(signature))};
}

}  // namespace

int known_architecture(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(known.data()));
  std::erase_if(known, [=](int each) { return each > architecture; });
  return known.empty() ? architecture : std::ranges::max(known);
}

KernelImage compile_file(const KernelSource& source, int architecture) {
  const int known = known_architecture(architecture);
  // Without the suffix, code for wgmma and its like silently takes its fallback.
  const bool has_own_features = known >= 90;
  const std::vector<std::string> options = options_for(
      source, known == architecture ? fmt::format("sm_{}{}", known, has_own_features ? "a" : "")
                                    : fmt::format("compute_{}", known));
  const auto compile = [&] { return compile_with(source, options); };
  // A bench file's launch has this hash of every file that the kernel includes.
  const bool names_sources = std::ranges::any_of(
      options, [](const std::string& it) { return it.starts_with("-DGPUGAUGE_SOURCES=sha_"); });
  if (!names_sources) return compile();
  const fs::path library = nvrtc_library();
  return cached_image(
      fmt::format("{} {}\n{} {}\n{}\n{}{}", library.string(), fs::file_size(library),
                  source.file.string(), source.entry, fmt::join(options, "\n"), wrapper,
                  fmt::join(standard_headers(), "")),
      compile);
}

}  // namespace gpugauge::cuda
