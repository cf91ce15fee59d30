#include "workloads/copy.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <limits>

#include "common/artifacts.hpp"
#include "common/table.hpp"
#include "gpugauge/check.hpp"
#include "gpugauge/random.hpp"
#include "workloads.hpp"

namespace gpugauge::copy {
namespace {

using namespace reference;

/// A random permutation of 0 … n − 1 by index, so that threads fill a map in any order. A Feistel
/// network permutes the next power of two, and is applied again until it lands below n.
class Shuffle {
 public:
  Shuffle(std::uint64_t n, Random random)
      : n_(n),
        low_bits_(static_cast<unsigned>(std::bit_width(n - 1)) / 2),
        high_bits_(static_cast<unsigned>(std::bit_width(n - 1)) - low_bits_),
        random_(random) {}

  [[nodiscard]] std::uint64_t operator()(std::uint64_t index) const {
    do {
      std::uint64_t low = last_bits(index, low_bits_);
      std::uint64_t high = index >> low_bits_;
      for (std::uint64_t round = 0; round < rounds; round += 2) {
        high ^= last_bits(random_.bits(low * rounds + round), high_bits_);
        low ^= last_bits(random_.bits(high * rounds + round + 1), low_bits_);
      }
      index = high << low_bits_ | low;
    } while (index >= n_);
    return index;
  }

 private:
  static constexpr std::uint64_t rounds = 4;

  static std::uint64_t last_bits(std::uint64_t value, unsigned count) {
    return value & ((std::uint64_t{1} << count) - 1);
  }

  std::uint64_t n_;
  unsigned low_bits_;
  unsigned high_bits_;
  Random random_;
};

enum Stream : std::uint64_t { value_stream, held_stream, map_stream, stencil_stream };

void fill_map(std::span<std::uint32_t> map, const std::string& kind, Random random) {
  const std::size_t evens = (map.size() + 1) / 2;
  if (kind == "random") {
    tabulate(map, Shuffle(map.size(), random));
  } else if (kind == "strided") {
    tabulate(map, [&](std::size_t i) { return i < evens ? 2 * i : 2 * (i - evens) + 1; });
  } else {
    tabulate(map, [](std::size_t i) { return i; });
  }
}

/// Half of the values are zero for `nonzero`, and half are even for `even`. Each kind of stencil
/// makes the other predicate select other elements.
void fill_stencil(std::span<std::uint32_t> stencil, Predicate predicate, Random random) {
  tabulate(stencil, [&](std::size_t i) {
    const std::uint64_t bits = random.bits(i);
    return predicate == Predicate::nonzero && bits % 2 == 0 ? 0 : bits >> 32U;
  });
}

template <class T>
class CopyProblem final : public Problem {
 public:
  explicit CopyProblem(const ProblemSpec& spec)
      : spec_(spec),
        task_(task_of(spec.params)),
        size_bytes_(checked_size(task_.n, sizeof(T))),
        values_(spec.seed, value_stream),
        held_(spec.seed, held_stream) {
    if (has_map(task_.op) && task_.n > std::numeric_limits<std::uint32_t>::max()) {
      throw BadInput(fmt::format("{} has a 32-bit map, so n must be below 2^32, not {}",
                                 spec.params.text("op"), task_.n));
    }
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    const bool keeps_some = swaps() || has_stencil(task_.op) || is_counted(task_.op);
    const ElementType type = task_.is_u64 ? types::u64 : types::u32;
    std::vector<BufferSpec> specs = {
        {"values", swaps() ? Role::in_out : Role::input, size_bytes_, type},
        {"output", keeps_some ? Role::in_out : Role::output, size_bytes_, type}};
    if (has_map(task_.op)) specs.push_back({"map", Role::input, task_.n * index_bytes, types::u32});
    if (has_stencil(task_.op)) {
      specs.push_back({"stencil", Role::input, task_.n * index_bytes, types::u32});
    }
    return specs;
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return has_map(task_.op) ? size_bytes_ : 0;
  }

  void generate(std::span<Bytes> initial) override {
    tabulate(view_as<T>(initial[values_buffer]), [&](std::size_t i) { return value(i); });
    tabulate(view_as<T>(initial[output_buffer]), [&](std::size_t i) { return held(i); });
    moved_ = task_.count();
    if (!has_map(task_.op)) return;

    const auto map = view_as<std::uint32_t>(initial[map_buffer]);
    fill_map(map, spec_.params.text("map"), Random(spec_.seed, map_stream));
    std::span<std::uint32_t> stencil;
    if (has_stencil(task_.op)) stencil = view_as<std::uint32_t>(initial[stencil_buffer]);
    fill_stencil(stencil, task_.predicate, Random(spec_.seed, stencil_stream));
    follow_map(map, stencil);
  }

  [[nodiscard]] Work work() const override {
    const std::size_t each_bytes =
        (swaps() ? 4 : 2) * sizeof(T) + (has_map(task_.op) ? index_bytes : 0);
    return {.bytes = moved_ * each_bytes + (has_stencil(task_.op) ? task_.n * index_bytes : 0)};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    const auto output = view_as<T>(results[output_buffer]);
    if (has_map(task_.op)) {
      return check_exact("output", output, [&](std::size_t i) { return mapped_[i]; });
    }
    Verdict verdict = check_exact("output", output,
                                  [&](std::size_t i) { return i < moved_ ? value(i) : held(i); });
    if (!swaps()) return verdict;
    return both(verdict, check_exact("values", view_as<T>(results[values_buffer]),
                                     [&](std::size_t i) { return held(i); }));
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    Artifacts files;
    const auto write = [&](const std::string& name, ConstBytes bytes) {
      files[name] = write_raw(fmt::format("{}.{}.bin", stem, name), bytes);
    };
    // A swap has overwritten the values in `results`.
    const Table<T> input(task_.n, [&](std::size_t i) { return value(i); });
    write("input", std::as_bytes(input.span()));
    write("output", results[output_buffer]);
    if (has_map(task_.op)) write("map", results[map_buffer]);
    if (has_stencil(task_.op)) write("stencil", results[stencil_buffer]);
    return files;
  }

 private:
  static constexpr std::size_t index_bytes = sizeof(std::uint32_t);

  [[nodiscard]] bool swaps() const { return task_.op == Op::swap_ranges; }
  [[nodiscard]] T value(std::size_t index) const { return static_cast<T>(values_.bits(index)); }
  /// What the output holds before the work.
  [[nodiscard]] T held(std::size_t index) const { return static_cast<T>(held_.bits(index)); }

  void follow_map(std::span<const std::uint32_t> map, std::span<const std::uint32_t> stencil) {
    mapped_ = Table<T>(task_.n, [&](std::size_t i) { return held(i); });
    const std::span<T> output = mapped_.span();
    std::size_t moved = 0;
#pragma omp parallel for reduction(+ : moved)
    for (std::size_t i = 0; i < task_.n; ++i) {
      if (task_.predicate == Predicate::nonzero && stencil[i] == 0) continue;
      if (task_.predicate == Predicate::even && stencil[i] % 2 == 1) continue;
      if (is_gather(task_.op)) {
        output[i] = value(map[i]);
      } else {
        output[map[i]] = value(i);
      }
      ++moved;
    }
    moved_ = moved;
  }

  ProblemSpec spec_;
  Task task_;
  std::size_t size_bytes_;
  Random values_;
  Random held_;
  /// The right output of a gather or a scatter.
  Table<T> mapped_;
  std::size_t moved_ = 0;
};

std::unique_ptr<Problem> make_copy_problem(const ProblemSpec& spec) {
  return task_of(spec.params).is_u64 ? make_problem<CopyProblem<std::uint64_t>>(spec)
                                     : make_problem<CopyProblem<std::uint32_t>>(spec);
}

}  // namespace

Workload workload() {
  return {
      .name = "copy",
      .summary = "Thrust's nine ways to move elements: gathers, scatters, copies and a swap",
      .parameters = {{.name = "op",
                      .kind = ParameterKind::choice,
                      .default_value = "gather",
                      .main = true,
                      .help = "the algorithm; the _n forms copy the first half",
                      .choices = {op_names.begin(), op_names.end()}},
                     {.name = "n", .default_value = 1 << 24, .main = true, .help = "elements"},
                     {.name = "type",
                      .kind = ParameterKind::choice,
                      .default_value = "u32",
                      .main = true,
                      .help = "the elements' type",
                      .choices = {"u32", "u64"}},
                     {.name = "map",
                      .kind = ParameterKind::choice,
                      .default_value = "random",
                      .help = "the permutation that a gather or a scatter follows",
                      .choices = {"random", "identity", "strided"},
                      .applies = [](const Params& params) { return has_map(op_of(params)); }},
                     {.name = "predicate",
                      .kind = ParameterKind::choice,
                      .default_value = "nonzero",
                      .help = "the stencil values that an _if form selects",
                      .choices = {"nonzero", "even"},
                      .applies = [](const Params& params) { return has_stencil(op_of(params)); }}},
      .make_problem = make_copy_problem};
}

}  // namespace gpugauge::copy
