#include "compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>

#include "embedded/caching_cuh.hpp"
#include "embedded/complex_cuh.hpp"
#include "embedded/launch_fused_cuh.hpp"
#include "embedded/launch_one_cuh.hpp"
#include "embedded/memory_cuh.hpp"
#include "embedded/passes_cuh.hpp"
#include "embedded/row_pairs_cuh.hpp"
#include "embedded/stage_cuh.hpp"

namespace gpugauge::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::array header_names{"caching.cuh",    "complex.cuh",     "memory.cuh",
                                  "passes.cuh",     "row_pairs.cuh",   "stage.cuh",
                                  "launch_one.cuh", "launch_fused.cuh"};
constexpr std::array header_texts{
    embedded::caching_cuh.data(),    embedded::complex_cuh.data(),     embedded::memory_cuh.data(),
    embedded::passes_cuh.data(),     embedded::row_pairs_cuh.data(),   embedded::stage_cuh.data(),
    embedded::launch_one_cuh.data(), embedded::launch_fused_cuh.data()};

void check(nvrtcResult status, const char* call, const std::string& log = "") {
  if (status != NVRTC_SUCCESS) {
    throw std::runtime_error(fmt::format("{}: {} {}", call, nvrtcGetErrorString(status), log));
  }
}

std::string compile(const std::string& source, const std::vector<const char*>& options) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "stockham.cu", header_names.size(),
                           header_texts.data(), header_names.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size_bytes = 0;
  check(nvrtcGetProgramLogSize(program, &size_bytes), "nvrtcGetProgramLogSize");
  std::string log(size_bytes, '\0');
  check(nvrtcGetProgramLog(program, log.data()), "nvrtcGetProgramLog");
  check(status, "nvrtcCompileProgram", log);
  check(nvrtcGetCUBINSize(program, &size_bytes), "nvrtcGetCUBINSize");
  std::string cubin(size_bytes, '\0');
  check(nvrtcGetCUBIN(program, cubin.data()), "nvrtcGetCUBIN");
  return cubin;
}

std::string digest_of(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data()) ==
      nullptr) {
    throw std::runtime_error("OpenSSL's SHA256 failed");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Empty where the user has no home.
fs::path cache_folder() {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home != nullptr && *cache_home != '\0') return fs::path(cache_home) / "gpugauge";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache/gpugauge" : fs::path();
}

/// A cached file is its code's digest and then the code, so that a damaged one is never loaded.
std::string read_cached(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string digest;
  std::ostringstream cubin;
  if (std::getline(stream, digest)) cubin << stream.rdbuf();
  return digest == digest_of(cubin.str()) ? cubin.str() : "";
}

/// A cache that cannot be written only costs time.
void write_cached(const fs::path& file, const std::string& cubin) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const fs::path unfinished = fmt::format("{}.{:08x}", file.string(), std::random_device()());
  std::ofstream(unfinished, std::ios::binary) << digest_of(cubin) << '\n' << cubin;
  fs::rename(unfinished, file, ignored);
}

}  // namespace

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  return fmt::format("{}.{}", major, minor);
}

std::string compile_stockham(const std::string& source, int architecture) {
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  const std::vector<const char*> options{target.c_str(), "--std=c++17",
                                         "--device-as-default-execution-space"};
  const fs::path folder = cache_folder();
  if (folder.empty()) return compile(source, options);

  const fs::path file =
      folder / digest_of(fmt::format("{} {} {} {}", nvrtc_version(), fmt::join(options, " "),
                                     fmt::join(header_texts, " "), source));
  std::string cubin = read_cached(file);
  if (cubin.empty()) {
    cubin = compile(source, options);
    write_cached(file, cubin);
  }
  return cubin;
}

}  // namespace gpugauge::cuda
