#include "fft/npy_file.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace gpugauge::fft {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

NpyFile::NpyFile(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) throw BadInput(last_error());

  const std::size_t size_bytes = std::filesystem::file_size(path);
  if (size_bytes != 0) {
    void* pages = mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (pages == MAP_FAILED) throw BadInput(last_error());
    mapping_.reset(pages, [size_bytes](void* start) { munmap(start, size_bytes); });
  }
  const std::string_view bytes(static_cast<const char*>(mapping_.get()), size_bytes);
  header_ = parse_npy_header(bytes);
  data_ = bytes.data() + (size_bytes - header_.data_bytes());
}

double NpyFile::real_at(std::size_t index) const {
  const ElementType& type = header_.type;
  const std::size_t size = type.number_bytes;
  const char* stored = data_ + (header_.fortran_order ? fortran_index(index) : index) * size;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) {
    bits = bits << 8U | static_cast<unsigned char>(stored[header_.big_endian ? i : size - 1 - i]);
  }
  const std::size_t unused_bits = 64 - 8 * size;
  switch (type.kind) {
    case NumberKind::unsigned_integer:
      return static_cast<double>(bits);
    case NumberKind::signed_integer:
      return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    case NumberKind::floating:
      break;
  }
  if (std::endian::native == std::endian::big) bits <<= unused_bits;
  return float_at(type, reinterpret_cast<const std::byte*>(&bits));
}

std::size_t NpyFile::fortran_index(std::size_t index) const {
  const std::size_t parts = header_.type.numbers;
  std::size_t rest = index / parts;
  std::size_t element = 0;
  for (std::size_t axis = header_.shape.size(); axis-- > 0;) {
    element = element * header_.shape[axis] + rest % header_.shape[axis];
    rest /= header_.shape[axis];
  }
  return element * parts + index % parts;
}

void write_npy(const std::string& path, const NpyHeader& header, ConstBytes data) {
  const std::string prefix = format_npy_header(header);
  const File file(std::fopen(path.c_str(), "we"), std::fclose);
  if (!file || std::fwrite(prefix.data(), prefix.size(), 1, file.get()) != 1 ||
      std::fwrite(data.data(), 1, data.size(), file.get()) != data.size() ||
      std::fflush(file.get()) != 0) {
    throw BadInput(fmt::format("cannot write {}: {}", path, last_error()));
  }
}

}  // namespace gpugauge::fft
