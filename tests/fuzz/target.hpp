#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "gpugauge/errors.hpp"

/// A parser may refuse its input with BadInput. Any other exception, like a crash, is a finding.
namespace gpugauge::fuzz {

/// Each target defines it.
void try_input(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

template <class Parse>
auto unless_refused(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

/// The path of a file in memory, which holds `bytes` until the next call.
inline std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace gpugauge::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpugauge::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
