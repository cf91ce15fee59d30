#include "fft/npy_header.hpp"

#include "../property.hpp"
#include "gpugauge/errors.hpp"

namespace gpugauge::fft {
namespace {

NpyHeader any_header() {
  constexpr std::array some_types{types::f16, types::f32, types::complex_f64, types::i16,
                                  types::u8};
  NpyHeader header{std::vector<std::size_t>(any_below(5)), some_types[any_below(some_types.size())],
                   any_below(2) == 1, any_below(2) == 1};
  for (std::size_t& extent : header.shape) extent = any_below(12);
  return header;
}

std::string file_of(const NpyHeader& header) {
  return format_npy_header(header) + std::string(header.data_bytes(), '\0');
}

TEST(NpyHeader, ReadsBackWhatItWrites) {
  expect_always([] {
    const NpyHeader header = any_header();
    RC_ASSERT(format_npy_header(header).size() % 64 == 0U);
    RC_ASSERT(parse_npy_header(file_of(header)) == header);
  });
}

TEST(NpyHeader, RefusesEveryCutFile) {
  expect_always([] {
    const std::string file = file_of(any_header());
    RC_ASSERT_THROWS_AS(parse_npy_header(file.substr(0, any_below(file.size()))), BadInput);
  });
}

TEST(NpyHeader, ADamagedHeaderIsRefusedOrStaysInsideTheFile) {
  expect_always([] {
    std::string file = file_of(any_header());
    for (std::size_t damage = any_below(3); damage < 3; ++damage) {
      file[any_below(std::min<std::size_t>(file.size(), 90))] = static_cast<char>(any_below(256));
    }
    try {
      const std::size_t data_bytes = parse_npy_header(file).data_bytes();
      RC_ASSERT(data_bytes < file.size());
    } catch (const BadInput& refusal) {
      RC_ASSERT(*refusal.what() != '\0');
    }
  });
}

}  // namespace
}  // namespace gpugauge::fft
