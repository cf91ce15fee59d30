// The library on every device, against the definition of the DFT.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>
#include <numeric>
#include <random>
#include <stockham.hpp>

#include "devices.hpp"
#include "planner.hpp"

namespace stockham {
namespace {

using Sizes = std::vector<std::size_t>;
using Values = std::vector<std::complex<double>>;

constexpr unsigned char unowned = 0xFF;  // a NaN in every type

std::size_t count_of(const Sizes& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

/// The definition, split at a factor where there is one.
Values dft(const Values& x, double sign) {
  const std::size_t n = x.size();
  std::size_t factor = std::min<std::size_t>(2, n);
  while (n % factor != 0) ++factor;
  Values roots(n);
  for (std::size_t k = 0; k < n; ++k) {
    roots[k] = std::polar(
        1.0, sign * 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n));
  }
  Values y(n);
  for (std::size_t first = 0; first < factor; ++first) {
    Values part;
    for (std::size_t j = first; j < n; j += factor) part.push_back(x[j]);
    if (factor < n) part = dft(part, sign);
    // A long prime takes n² of these steps, so they have no division.
    for (std::size_t k = 0, bin = 0, power = 0; k < n; ++k) {
      y[k] += part[bin] * roots[power];
      bin = bin + 1 < part.size() ? bin + 1 : 0;
      power = power + first < n ? power + first : power + first - n;
    }
  }
  return y;
}

/// Of each item of a batch.
Values dft(Values x, const Sizes& shape, double sign) {
  for (std::size_t axis = shape.size(), step = 1; axis-- > 0; step *= shape[axis]) {
    Values line(shape[axis]);
    for (std::size_t start = 0; start < x.size(); ++start) {
      if (start / step % line.size() != 0) continue;
      for (std::size_t j = 0; j < line.size(); ++j) line[j] = x[start + j * step];
      line = dft(line, sign);
      for (std::size_t j = 0; j < line.size(); ++j) x[start + j * step] = line[j];
    }
  }
  return x;
}

Values first_halves(const Values& x, std::size_t n) {
  Values halves;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (i % n <= n / 2) halves.push_back(x[i]);
  }
  return halves;
}

struct Stored {
  Type type;
  bool is_real;
  Sizes extents;
  Sizes strides;

  [[nodiscard]] std::size_t real_bytes() const {
    return type == Type::f64 ? 8 : type == Type::f32 ? 4 : 2;
  }
  [[nodiscard]] std::size_t number_bytes() const { return real_bytes() * (is_real ? 1 : 2); }
  [[nodiscard]] std::size_t offset_bytes(std::size_t index) const {
    if (strides.empty()) return index * number_bytes();
    std::size_t offset = 0;
    for (std::size_t i = extents.size(); i-- > 0; index /= extents[i]) {
      offset += index % extents[i] * strides[i];
    }
    return offset * number_bytes();
  }
  [[nodiscard]] std::size_t size_bytes() const {
    return offset_bytes(count_of(extents) - 1) + number_bytes();
  }

  /// The halves are normal or zero, and are truncated.
  void write(Bytes& bytes, const Values& values) const {
    for (std::size_t i = 0; i < values.size() * (is_real ? 1 : 2); ++i) {
      const double value = is_real      ? values[i].real()
                           : i % 2 == 0 ? values[i / 2].real()
                                        : values[i / 2].imag();
      std::uint64_t bits = std::bit_cast<std::uint32_t>(
          static_cast<float>(type == Type::f16 ? std::ldexp(value, -112) : value));
      if (type == Type::f64) bits = std::bit_cast<std::uint64_t>(value);
      if (type == Type::bf16) bits >>= 16U;
      if (type == Type::f16) bits = (bits >> 16U & 0x8000U) | (bits >> 13U & 0x7FFFU);
      if (type == Type::i16) bits = static_cast<std::uint64_t>(std::llround(value * 32768));
      std::memcpy(&bytes[is_real ? offset_bytes(i) : offset_bytes(i / 2) + i % 2 * real_bytes()],
                  &bits, real_bytes());
    }
  }

  [[nodiscard]] double real_at(const Bytes& bytes, std::size_t offset) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], real_bytes());
    if (type == Type::f64) return std::bit_cast<double>(bits);
    if (type == Type::i16) return static_cast<std::int16_t>(bits) / 32768.0;
    if (type == Type::bf16) bits <<= 16U;
    if (type == Type::f16) bits = (bits & 0x8000U) << 16U | (bits & 0x7FFFU) << 13U;
    return std::ldexp(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))},
                      type == Type::f16 ? 112 : 0);
  }

  [[nodiscard]] Values read(const Bytes& bytes) const {
    Values values(count_of(extents));
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = {real_at(bytes, offset_bytes(i)),
                   is_real ? 0 : real_at(bytes, offset_bytes(i) + real_bytes())};
    }
    return values;
  }
};

Values noise(std::size_t count, bool is_real, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-0.5, 0.5);
  Values values(count);
  for (auto& value : values) value = {uniform(random), is_real ? 0 : uniform(random)};
  return values;
}

Values windowed_frames(const Transform& t, const Values& samples) {
  const std::size_t n = t.shape[0];
  Values frames;
  for (std::size_t channel = 0; channel < t.batch; ++channel) {
    for (std::size_t start = 0; start + n <= t.samples; start += t.hop) {
      for (std::size_t j = 0; j < n; ++j) {
        const double hann = std::pow(
            std::sin(std::numbers::pi * static_cast<double>(j) / static_cast<double>(n)), 2);
        frames.push_back(samples[channel * t.samples + start + j] *
                         (t.window == Window::hann ? hann : 1));
      }
    }
  }
  return frames;
}

void expect_right(const Transform& t, TestDevice& device, std::size_t alternative = 0) {
  const bool convolves = t.kind == Kind::convolve_real || t.kind == Kind::convolve_complex;
  const bool has_frames = t.kind == Kind::spectrogram;
  const bool in_decibels = has_frames || t.kind == Kind::power;
  const bool is_real =
      t.kind != Kind::c2c && t.kind != Kind::c2c_inverse && t.kind != Kind::convolve_complex;
  const std::size_t n = t.shape.back();
  const std::size_t points = count_of(t.shape);
  const auto kept = [&](const Values& bins) { return is_real ? first_halves(bins, n) : bins; };
  Sizes lengths = t.shape;
  if (has_frames) lengths.insert(lengths.begin(), (t.samples - n) / t.hop + 1);
  lengths.insert(lengths.begin(), t.batch);
  Sizes bins = lengths;
  if (is_real) bins.back() = n / 2 + 1;
  Stored in{t.type, is_real && t.kind != Kind::c2r, t.kind == Kind::c2r ? bins : lengths,
            t.input_strides};
  if (has_frames) in.extents = {t.batch, t.samples};
  const Stored out{has_frames && t.type != Type::f64 ? Type::f32 : t.type,
                   is_real && t.kind != Kind::r2c,
                   convolves || t.kind == Kind::c2r ? lengths : bins, t.output_strides};

  Bytes input(std::max(in.size_bytes(), t.in_place ? out.size_bytes() : 0) + 64, unowned);
  Values expected = noise(count_of(has_frames ? in.extents : lengths), is_real, 1);
  if (t.kind == Kind::c2r) {
    Values spectrum = kept(dft(expected, t.shape, -1));
    for (auto& bin : spectrum) bin /= std::sqrt(points);
    for (auto& value : expected) value *= std::sqrt(points);
    in.write(input, spectrum);
  } else {
    in.write(input, expected);
    expected = dft(has_frames ? windowed_frames(t, in.read(input)) : in.read(input), t.shape,
                   t.kind == Kind::c2c_inverse ? 1 : -1);
    if (!convolves) expected = kept(expected);
  }
  Bytes filter(2 * in.real_bytes() * points);
  if (convolves) {
    const Values response = dft(noise(points, is_real, 2), t.shape, -1);
    Stored{t.type, false, {}, {}}.write(filter, kept(response));
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i] *= response[i % points] / static_cast<double>(points);
    }
    expected = dft(expected, t.shape, 1);
  }

  Bytes before = t.in_place ? input : Bytes(out.size_bytes() + 64, unowned);
  Bytes output = before;
  const Bytes original = input;
  try {
    device.transform(t, alternative, input, output, filter);
  } catch (const Unsupported&) {
    device.transform(t, 0, input, output, filter);  // there are fewer alternatives
  }
  const Values found = out.read(output);
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error += std::norm(in_decibels ? std::pow(10, found[i].real() / 20) - std::abs(expected[i])
                                   : found[i] - expected[i]);
    norm += std::norm(expected[i]);
  }
  const double limit = out.type == Type::f64   ? 1e-14
                       : out.type == Type::f32 ? 1e-6
                       : out.type == Type::f16 ? 2e-3
                                               : 2e-2;
  EXPECT_LT(std::sqrt(error / norm), limit);

  out.write(before, Values(found.size()));
  out.write(output, Values(found.size()));
  EXPECT_TRUE(output == before) << "it wrote between the output's numbers";
  EXPECT_TRUE(t.in_place || input == original) << "it wrote to the input";
}

/// Each takes a path of its own through the planner or the kernel.
const std::vector<Transform> few{
    {{30}, 5, Kind::r2c, Type::f16, true, {32, 1}, {16, 1}},
    {{6, 9}, 2, Kind::c2r, Type::bf16, false, {70, 11, 2}, {61, 10, 1}},
    {{12}, 7, Kind::r2c, Type::f32, true, {1, 7}, {1, 7}},
    {{45}, 3, Kind::convolve_real, Type::f32, true},
    {{16384}, 1, Kind::convolve_complex, Type::f64},
    {{35000}, 2, Kind::convolve_real, Type::f64, true, {35001, 1}, {35001, 1}},
    {{37, 4}, 2, Kind::convolve_real},
    {{40}, 2, Kind::spectrogram, Type::i16, false, {1, 2}, {}, 333, 7, Window::hann}};

Transform seeded(std::size_t seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const Sizes& choices) { return choices[random() % choices.size()]; };
  Transform t{.batch = pick({1, 2, 3, 17}),
              .kind = static_cast<Kind>(seed % 8),
              .type = static_cast<Type>(pick({0, 0, 1, 2, 3}))};
  const std::size_t rank = t.kind == Kind::spectrogram ? 1 : pick({1, 1, 2, 3});
  for (std::size_t axis = 0; axis < rank; ++axis) {
    t.shape.push_back(rank == 1   ? pick({1, 2, 15, 74, 256, 400, 1009, 2187, 4096, 10007, 16384,
                                          20011, 40000, 59049, 65536})
                      : rank == 2 ? pick({1, 2, 37, 45, 64, 96, 210})
                                  : pick({1, 3, 8, 15, 20, 36}));
  }
  if (count_of(t.shape) > 5000) t.batch = std::min<std::size_t>(t.batch, 3);
  if (t.kind == Kind::spectrogram) {
    t.hop = pick({1, 160, 333});
    t.samples = t.shape[0] + t.hop * pick({0, 1, 4}) + pick({0, 1});
    t.window = t.shape[0] > 1 && pick({0, 1}) == 1 ? Window::hann : Window::none;
    if (pick({0, 1}) == 1) t.type = Type::i16;
    return t;
  }
  // Halves hold decibels too coarsely for the limit.
  if (t.kind == Kind::power && t.type != Type::f64) t.type = Type::f32;
  t.in_place = pick({0, 1}) == 1;
  const bool halves = t.kind == Kind::r2c || t.kind == Kind::power || t.kind == Kind::c2r;
  const bool has_batch_last = pick({0, 0, 1}) == 1;
  const std::size_t padding = pick({0, 0, 1, 3});
  for (const bool is_input : {true, false}) {
    const std::size_t n = t.shape.back();
    const bool is_spectrum = halves && is_input == (t.kind == Kind::c2r);
    const std::size_t row = is_spectrum            ? n / 2 + 1 + padding
                            : halves && t.in_place ? 2 * (n / 2 + 1 + padding)
                                                   : n + padding;
    Sizes& strides = is_input ? t.input_strides : t.output_strides;
    std::size_t stride = has_batch_last ? t.batch + padding : 1;
    for (std::size_t axis = rank; axis-- > 0; stride *= axis + 1 == rank ? row : t.shape[axis]) {
      strides.insert(strides.begin(), stride);
    }
    strides.insert(strides.begin(), has_batch_last ? 1 : stride);
  }
  return t;
}

TEST(Library, AFewTransformsAreRightOnEachDevice) {
  if (test_devices().empty()) GTEST_SKIP() << "there is no device";
  for (const auto& device : test_devices()) {
    for (const Transform& transform : few) {
      SCOPED_TRACE(&transform - few.data());
      expect_right(transform, *device);
    }
  }
}

/// Of the first alternative whose description has these words.
void expect_right_with(const std::string& words, const Transform& transform, TestDevice& device) {
  const std::vector<Recipe> recipes = plan_recipes(transform, device.target());
  const auto found = std::ranges::find_if(
      recipes, [&](const Recipe& each) { return describe(each).find(words) != std::string::npos; });
  ASSERT_NE(found, recipes.end()) << "no plan has " << words;
  SCOPED_TRACE(describe(*found));
  expect_right(transform, device, static_cast<std::size_t>(found - recipes.begin()));
}

TEST(Library, TwoStagesCanShareAnAxis) {
  if (test_devices().empty()) GTEST_SKIP() << "there is no device";
  for (const auto& device : test_devices()) {
    expect_right_with(
        "two axes",
        {{6, 10, 64}, 2, Kind::r2c, Type::f32, true, {3960, 660, 66, 1}, {1980, 330, 33, 1}},
        *device);
    expect_right_with("two axes", {{7, 9, 90}, 1, Kind::c2r, Type::f64}, *device);
    expect_right_with("3x100", {{111, 100}, 2, Kind::c2c_inverse}, *device);
  }
}

class Seeded : public testing::TestWithParam<std::size_t> {};

/// A CPU takes seconds to compile each, so there they run only if STOCKHAM_TEST_ALL is set.
TEST_P(Seeded, TransformsAreRightOnEachGpu) {
  bool has_run = false;
  for (const auto& device : test_devices()) {
    if (!device->is_gpu() && std::getenv("STOCKHAM_TEST_ALL") == nullptr) continue;
    has_run = true;
    for (std::size_t seed = 16 * GetParam(); seed < 16 * (GetParam() + 1); ++seed) {
      SCOPED_TRACE(seed);
      expect_right(seeded(seed), *device, seed % 3);
    }
  }
  if (!has_run) GTEST_SKIP() << "there is no GPU";
}
INSTANTIATE_TEST_SUITE_P(Library, Seeded, testing::Range<std::size_t>(0, 15));

TEST(Library, NvidiasOpenclKeepsThePointsInRegisters) {
  for (const Transform& transform : {Transform{{2048}, 512, Kind::r2c},
                                     {{1024}, 512, Kind::c2c},
                                     {{288}, 16200, Kind::c2c, Type::f64},
                                     {{1009}, 16200, Kind::c2c, Type::f64}}) {
    const std::string ptx = ptx_from_opencl(transform);
    if (ptx.empty()) GTEST_SKIP() << "no NVIDIA OpenCL driver";
    EXPECT_NE(ptx.find("st.shared"), std::string::npos);
    EXPECT_EQ(ptx.find("st.local"), std::string::npos) << transform.shape.front();
  }
}

TEST(Library, AKernelsOwnLimitOnItsWorkGroupGivesASmallerPlan) {
  if (test_devices().empty() || test_devices().back()->is_gpu()) GTEST_SKIP() << "no OpenCL CPU";
  kernel_limit = 8;
  EXPECT_NO_THROW(expect_right({{1024}, 3}, *test_devices().back()));
  kernel_limit = 0;
}

TEST(Library, MistakenBuffersAreRefused) {
  if (test_devices().empty()) GTEST_SKIP() << "there is no device";
  for (const auto& device : test_devices()) {
    Bytes data(8192);
    Bytes none;
    EXPECT_THROW(device->transform(few[3], 0, data, data, none), std::invalid_argument);
  }
}

}  // namespace
}  // namespace stockham
