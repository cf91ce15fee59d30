#include "workloads/copy.hpp"

#include <algorithm>

#include "gpugauge/random.hpp"
#include "on_device.hpp"

namespace gpugauge {
namespace {

using Words = std::vector<std::uint32_t>;

struct Example {
  std::string op{};
  std::string predicate{};
  Words values{};
  Words map{};
  Words stencil{};
  std::uint32_t filling = 0;
  Words expected{};
};

HostBuffer elements(const Words& words, const std::string& type) {
  return type == "u32" ? bytes_of(words)
                       : bytes_of(std::vector<std::uint64_t>(words.begin(), words.end()));
}

std::vector<Example> known_answers() {
  const Words counting = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  const Words strided = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
  const Words tens = {10, 20, 30, 40, 50, 60, 70, 80};
  const Words zipped = {0, 5, 1, 6, 2, 7, 3, 4};
  const Words every_other = {1, 0, 1, 0, 1, 0, 1, 0};
  const Words marks = {0, 3, 4, 1, 4, 1, 2, 7, 8, 9};
  return {
      {"gather",
       "",
       {1, 0, 1, 0, 1, 0, 1, 0, 1, 0},
       strided,
       {},
       7,
       {1, 1, 1, 1, 1, 0, 0, 0, 0, 0}},
      {"gather_if", "even", counting, strided, marks, 7, {0, 7, 4, 7, 8, 7, 3, 7, 7, 7}},
      {"scatter", "", counting, strided, {}, 77, {0, 5, 1, 6, 2, 7, 3, 8, 4, 9}},
      {"scatter_if", "nonzero", tens, zipped, every_other, 0, {10, 30, 50, 70, 0, 0, 0, 0}},
      {"scatter_if", "even", tens, zipped, every_other, 0, {0, 0, 0, 0, 80, 20, 40, 60}},
      {"copy_n", "", {1, 2, 3, 4, 5}, {}, {}, 7, {1, 2, 3, 7, 7}},
      {"uninitialized_copy_n", "", {1, 2, 3, 4}, {}, {}, 7, {1, 2, 7, 7}},
  };
}

Params params_of(const Example& example, const std::string& type) {
  return {{"op", example.op},
          {"n", static_cast<std::int64_t>(example.values.size())},
          {"type", type},
          {"predicate", example.predicate}};
}

std::vector<HostBuffer> buffers_of(const Example& example, const std::string& type) {
  std::vector<HostBuffer> buffers = {elements(example.values, type),
                                     elements(Words(example.values.size(), example.filling), type)};
  if (!example.map.empty()) buffers.push_back(bytes_of(example.map));
  if (!example.stencil.empty()) buffers.push_back(bytes_of(example.stencil));
  return buffers;
}

TEST_P(OnDevice, CopyGivesTheKnownAnswers) {
  for (const Example& example : known_answers()) {
    for (const std::string type : {"u32", "u64"}) {
      SCOPED_TRACE(example.op + " " + example.predicate + " " + type);
      expect_output("copy", params_of(example, type), buffers_of(example, type),
                    copy::output_buffer, elements(example.expected, type));
    }
  }
}

/// Large enough for bins. Tiles that are written at once and tiles that are binned meet in the
/// same windows of the output.
TEST_P(OnDevice, ScatterFollowsAMapThatIsOrderlyInPlaces) {
  constexpr std::uint32_t n = (1U << 22U) + 1001;
  constexpr std::uint32_t stretch = 10'000;
  Example example{.op = "scatter", .values = Words(n), .map = Words(n), .expected = Words(n)};
  const Random random(1);
  for (std::uint32_t i = 0; i < n; ++i) {
    example.values[i] = i + 1;
    example.map[i] = n - 1 - i;
    if (i / stretch % 2 == 0) continue;
    const std::uint64_t odd_stretch = random.below(i / stretch + 1, i) | 1U;
    const std::uint64_t partner = odd_stretch * stretch + random.below(stretch, n + i);
    if (partner < i) std::swap(example.map[i], example.map[partner]);
  }
  for (std::uint32_t i = 0; i < n; ++i) example.expected[example.map[i]] = example.values[i];
  expect_output("copy", params_of(example, "u32"), buffers_of(example, "u32"), copy::output_buffer,
                bytes_of(example.expected));
}

}  // namespace
}  // namespace gpugauge
