#include <nvrtc.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <tuple>

#include "loader.hpp"
#include "planner.hpp"

#define STOCKHAM_NVRTC(name) STOCKHAM_FUNCTION(find_in_nvrtc, name)

namespace stockham {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_cache_bytes = 256U << 20U;

void* find_in_nvrtc(const char* name) {
  return find_function(name, {"libnvrtc.so.13", "libnvrtc.so.12"},
                       "NVRTC was not found: the loader needs libnvrtc.so.12 or libnvrtc.so.13");
}

void check(nvrtcResult status, const std::string& log = "") {
  if (status != NVRTC_SUCCESS) {
    throw Error(STOCKHAM_NVRTC(nvrtcGetErrorString)(status) + (" " + log));
  }
}

/// The newest architecture that NVRTC knows and the card can run.
int known_architecture(int architecture) {
  int count = 0;
  check(STOCKHAM_NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(STOCKHAM_NVRTC(nvrtcGetSupportedArchs)(known.data()));
  std::erase_if(known, [=](int each) { return each > architecture; });
  if (known.empty()) {
    throw Unsupported("this NVRTC no longer compiles for sm_" + std::to_string(architecture) +
                      "; build with an older CUDA Toolkit");
  }
  return *std::max_element(known.begin(), known.end());
}

std::string compile(const std::string& source, const std::string& target, bool as_ptx) {
  nvrtcProgram program = nullptr;
  check(STOCKHAM_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "stockham.cu", 0, nullptr,
                                           nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, STOCKHAM_NVRTC(nvrtcDestroyProgram));
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size_bytes = 0;
    check(get_size(program, &size_bytes));
    std::string text(size_bytes, '\0');
    check(get(program, text.data()));
    return text;
  };
  const std::array options{target.c_str(), "--std=c++17"};
  const nvrtcResult status =
      STOCKHAM_NVRTC(nvrtcCompileProgram)(program, options.size(), options.data());
  check(status, fetch(STOCKHAM_NVRTC(nvrtcGetProgramLogSize), STOCKHAM_NVRTC(nvrtcGetProgramLog)));
  return as_ptx ? fetch(STOCKHAM_NVRTC(nvrtcGetPTXSize), STOCKHAM_NVRTC(nvrtcGetPTX))
                : fetch(STOCKHAM_NVRTC(nvrtcGetCUBINSize), STOCKHAM_NVRTC(nvrtcGetCUBIN));
}

std::string hash_of(const std::string& text) {
  return std::to_string(std::hash<std::string>()(text));
}

/// Empty where the user has no home.
fs::path cache_folder() {
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home != nullptr && *cache_home != '\0') return fs::path(cache_home) / "stockham";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache/stockham" : fs::path();
}

// A cache that cannot be read or written only costs time, so these ignore errors.

/// A cached file is its code's hash and then the code, so that a damaged one is never loaded.
std::string read_cached(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string hash;
  std::ostringstream code;
  if (std::getline(stream, hash)) code << stream.rdbuf();
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return hash == hash_of(code.str()) ? code.str() : "";
}

/// Keeps the files that were used last.
void trim_cache(const fs::path& folder) {
  std::error_code failed;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, std::string>> files;
  for (fs::directory_iterator file(folder, failed); file != fs::directory_iterator();
       file.increment(failed)) {
    const std::uintmax_t bytes = file->file_size(failed);
    if (!failed) files.emplace_back(file->last_write_time(failed), bytes, file->path());
  }
  std::sort(files.rbegin(), files.rend());
  std::uintmax_t total_bytes = 0;
  for (const auto& [used, bytes, path] : files) {
    total_bytes += bytes;
    if (total_bytes > most_cache_bytes) fs::remove(path, failed);
  }
}

void write_cached(const fs::path& file, const std::string& code) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const fs::path unfinished = file.string() + "." + std::to_string(std::random_device()());
  std::ofstream(unfinished, std::ios::binary) << hash_of(code) << '\n' << code;
  fs::rename(unfinished, file, ignored);
  trim_cache(file.parent_path());
}

}  // namespace

Target cuda_target(int architecture, Target sizes) {
  return nvidia_target(Compiler::nvrtc, known_architecture(architecture), sizes);
}

std::string compile_with_nvrtc(const std::string& source, int architecture) {
  const int known = known_architecture(architecture);
  const bool as_ptx = known != architecture;
  const std::string target = (as_ptx ? "-arch=compute_" : "-arch=sm_") + std::to_string(known);
  const fs::path folder = cache_folder();
  if (folder.empty()) return compile(source, target, as_ptx);

  int major = 0;
  int minor = 0;
  check(STOCKHAM_NVRTC(nvrtcVersion)(&major, &minor));
  const fs::path file = folder / hash_of(std::to_string(major * 100 + minor) + target + source);
  std::string code = read_cached(file);
  if (code.empty()) {
    code = compile(source, target, as_ptx);
    write_cached(file, code);
  }
  return code;
}

}  // namespace stockham
