#include "fft/storage.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace gpugauge::fft {
namespace {

using testing::ElementsAre;

/// The stored numbers, and what they load as.
template <class Number>
std::pair<std::vector<Number>, std::vector<float>> stored_and_loaded(
    const Transform& transform, const std::vector<float>& values) {
  const BufferSpec spec = input_spec(transform);
  std::vector<Number> numbers(spec.size_bytes / sizeof(Number));
  const Bytes buffer = std::as_writable_bytes(std::span(numbers));
  store<float>(spec, values, buffer);
  const Loaded<float> loaded(spec, buffer);
  return {numbers, {loaded.span().begin(), loaded.span().end()}};
}

TEST(Storage, RealRowsInPlaceArePaddedWithNaN) {
  const auto [numbers, loaded] =
      stored_and_loaded<float>({.shape = {3}, .batch = 2, .is_in_place = true}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3, testing::IsNan(), 4, 5, 6, testing::IsNan()));
  EXPECT_THAT(loaded, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Storage, ColumnsHaveTheBatchFastest) {
  const auto [numbers, loaded] = stored_and_loaded<float>(
      {.shape = {3}, .batch = 2, .layout = Layout::columns}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(numbers, ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(loaded, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Storage, HalvesRoundToNearestWithTiesToEven) {
  const auto [f16, loaded] = stored_and_loaded<std::uint16_t>(
      {.shape = {5}, .half_type = types::f16}, {1 + 0x1p-11F, 1 + 0x3p-11F, -2, 65504, 0x3p-25F});
  EXPECT_THAT(f16, ElementsAre(0x3C00, 0x3C02, 0xC000, 0x7BFF, 0x0002));
  EXPECT_THAT(loaded, ElementsAre(1, 1 + 0x1p-9F, -2, 65504, 0x1p-23F));
  EXPECT_THAT(stored_and_loaded<std::uint16_t>({.shape = {3}, .half_type = types::bf16},
                                               {1 + 0x1p-8F, 1 + 0x3p-8F, -2})
                  .first,
              ElementsAre(0x3F80, 0x3F82, 0xC000));
}

}  // namespace
}  // namespace gpugauge::fft
