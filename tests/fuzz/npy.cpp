// .npy files. The data of one that is accepted lies inside it.
#include "fft/input_file.hpp"
#include "fft/npy_header.hpp"
#include "target.hpp"

void gpugauge::fuzz::try_input(std::string_view bytes) {
  // The sanitizer sees the bounds of these bytes, and not those of a mapped file.
  const auto header = unless_refused([&] { return fft::parse_npy_header(bytes); });
  if (!header) return;
  require(header->data_bytes() < bytes.size());
  unless_refused([&] { return fft::inspect_input(as_file(bytes)); });
}
