// A cache that cannot be read or written only costs time, so errors are ignored here.

#include "image_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

namespace gpugauge::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days kept_for(14);

std::string hash_text(const std::string& text) {
  return std::to_string(std::hash<std::string>()(text));
}

/// Empty where the user has no home.
fs::path image_folder() {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && *chosen != '\0') return fs::path(chosen) / "gpugauge";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache/gpugauge" : fs::path();
}

/// A file has the key, the symbol, the parameters and the code's hash, each closed by a NUL, and
/// then the code.
std::optional<KernelImage> read_image(const fs::path& file, const std::string& key) {
  std::ifstream stream(file, std::ios::binary);
  KernelImage image;
  std::string stored_key;
  std::string parameters;
  std::string hash;
  for (std::string* field : {&stored_key, &image.symbol, &parameters, &hash}) {
    std::getline(stream, *field, '\0');
  }
  image.code.assign(std::istreambuf_iterator<char>(stream), {});
  if (stored_key != key || hash != hash_text(image.code)) return std::nullopt;
  std::istringstream lines(parameters);
  for (std::string line; std::getline(lines, line);) image.parameter_types.push_back(line);
  return image;
}

void write_image(const fs::path& file, const std::string& key, const KernelImage& image) {
  std::error_code failed;
  fs::create_directories(file.parent_path(), failed);
  const auto long_ago = fs::file_time_type::clock::now() - kept_for;
  for (fs::directory_iterator old(file.parent_path(), failed); old != fs::directory_iterator();
       old.increment(failed)) {
    if (old->last_write_time(failed) < long_ago && !failed) fs::remove(*old, failed);
  }
  const fs::path partial = fmt::format("{}.{}", file.string(), gettid());
  std::ofstream(partial, std::ios::binary) << key << '\0' << image.symbol << '\0'
                                           << fmt::to_string(fmt::join(image.parameter_types, "\n"))
                                           << '\0' << hash_text(image.code) << '\0' << image.code;
  fs::rename(partial, file, failed);
}

}  // namespace

KernelImage cached_image(const std::string& key, const std::function<KernelImage()>& compile) {
  if (image_folder().empty()) return compile();
  const fs::path file = image_folder() / "kernels" / hash_text(key);
  if (std::optional<KernelImage> stored = read_image(file, key)) return *stored;
  KernelImage image = compile();
  write_image(file, key, image);
  return image;
}

}  // namespace gpugauge::cuda
