#include "common/artifacts.hpp"

#include <fmt/core.h>
#include <png.h>

#include "support/files.hpp"

namespace gpugauge::reference {

std::string write_lines(const std::string& path, std::size_t count,
                        const std::function<std::string(std::size_t)>& line_at) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text.append(line_at(i)).push_back('\n');
  replace_file(path, text);
  return path;
}

std::string write_raw(const std::string& path, ConstBytes bytes) {
  replace_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return path;
}

std::string write_png(const std::string& path, std::uint32_t size, ConstBytes pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = size;
  image.height = size;
  image.format = PNG_FORMAT_RGBA;
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0) {
    throw BadInput(fmt::format("cannot write {}: {}", path, image.message));
  }
  return path;
}

}  // namespace gpugauge::reference
