#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <set>

#include "../property.hpp"
#include "catalog/problems.hpp"
#include "catalog/values.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

class NoProblem final : public Problem {
 public:
  [[nodiscard]] std::vector<BufferSpec> buffers() const override { return {}; }
  void generate(std::span<Bytes> /*initial*/) override {}
  [[nodiscard]] Work work() const override { return {}; }
  [[nodiscard]] Verdict check(std::span<const ConstBytes> /*results*/) const override { return {}; }
};

constexpr std::uint64_t row_bytes = 24;

/// A parameter of every kind, main and not.
Workload every_kind() {
  return {
      .name = "w",
      .parameters =
          {{.name = "shape", .kind = ParameterKind::shape, .default_value = "8", .main = true},
           {.name = "rows",
            .default_value = std::int64_t{1},
            .main = true,
            .unit_bytes = [](const Params& /*params*/) { return row_bytes; }},
           {.name = "mode",
            .kind = ParameterKind::choice,
            .default_value = "plain",
            .choices = {"plain", "scaled"}},
           {.name = "scale",
            .kind = ParameterKind::real,
            .default_value = 1.5,
            .minimum = std::numeric_limits<double>::lowest(),
            .applies = [](const Params& params) { return params.text("mode") == "scaled"; }}},
      .make_problem = [](const ProblemSpec& /*spec*/) { return std::make_unique<NoProblem>(); }};
}

std::vector<SelectedProblem> problems_of(std::vector<std::string> sets,
                                         Workload workload = every_kind()) {
  Catalog catalog;
  catalog.registry.add(std::move(workload));
  Selection selection;
  selection.workloads = {"w"};
  selection.sets = std::move(sets);
  return select_problems(catalog, selection).problems;
}

/// The `--set` flags that a name spells out.
std::vector<std::string> sets_in(const std::string& name) {
  return split(name.substr(name.find('/') + 1), ',');
}

double any_real() {
  const auto real = std::bit_cast<double>(any_below(std::numeric_limits<std::size_t>::max()));
  return std::isfinite(real) ? real : 0.1;
}

std::vector<std::string> any_sets() {
  std::vector<std::size_t> extents(1 + any_below(3));
  for (std::size_t& extent : extents) extent = 1 + any_below(5000);
  return {fmt::format("shape={}", fmt::join(extents, "x")),
          fmt::format("rows={}{}", 1 + any_below(1'000'000), any_below(2) == 0 ? "" : "KiB"),
          any_below(4) == 0 ? "mode=plain" : "mode=scaled",
          fmt::format("scale={:.17e}", any_real())};
}

TEST(Set, EveryWholeNumberReadsBackExactly) {
  expect_always([] {
    const auto number = static_cast<std::int64_t>(any_below(std::size_t{1} << 63U));
    RC_ASSERT(parse_integer(std::to_string(number)) == number);
    RC_ASSERT(parse_integer(fmt::format("{}e0", number >> 12U)) == number >> 12U);
  });
}

TEST(Set, APowerIsItsValueOrOverflows) {
  expect_always([] {
    const std::size_t exponent = any_below(80);
    const auto offset = static_cast<std::int64_t>(any_below(2000)) - 1000;
    const std::string text = fmt::format("2^{}{:+}", exponent, offset);
    if (exponent < 63) {
      RC_ASSERT(parse_integer(text) == (std::int64_t{1} << exponent) + offset);
    } else {
      RC_ASSERT_THROWS_AS(parse_integer(text), BadInput);
    }
  });
}

TEST(Set, ValuesMultiplyIntoDistinctNames) {
  expect_always([] {
    const std::size_t first = any_below(58);
    const std::size_t doublings = any_below(4);
    const auto problems =
        problems_of({fmt::format("shape=2^{}..2^{}", first, first + doublings), "rows=3,5,3"});
    std::set<std::string> names;
    for (const SelectedProblem& problem : problems) names.insert(problem.name);
    RC_ASSERT(problems.size() == 2 * (doublings + 1));
    RC_ASSERT(names.size() == problems.size());
    RC_ASSERT(problems.back().params.shape("shape").front() == std::size_t{1}
                                                                   << (first + doublings));
  });
}

TEST(Set, ASizeIsTheMostRowsThatFit) {
  expect_always([] {
    const std::size_t mebibytes = 1 + any_below(100'000);
    const std::size_t rows =
        problems_of({fmt::format("rows={}MiB", mebibytes)}).at(0).params.count("rows");
    RC_ASSERT(rows * row_bytes <= mebibytes << 20U);
    RC_ASSERT((rows + 1) * row_bytes > mebibytes << 20U);
  });
}

TEST(Set, AnyTextIsRefusedOrGivesANameThatSelectsItself) {
  const std::vector<std::string> keys{"shape=", "rows=", "w.rows=", "scale=", ""};
  const std::vector<std::string> pieces{"0", "1",   "2", "64",  "9999999999", "^",   "..",
                                        ".", "e",   "x", "-",   "+",          ",",   " ",
                                        "=", "MiB", "B", "nan", "inf",        "\xff"};
  expect_always([&] {
    std::string text = keys[any_below(keys.size())];
    for (std::size_t left = any_below(5); left > 0; --left) {
      text += pieces[any_below(pieces.size())];
    }
    std::vector<SelectedProblem> problems;
    try {
      problems = problems_of({"mode=scaled", text});
    } catch (const BadInput& refusal) {
      RC_ASSERT(*refusal.what() != '\0');
      return;
    }
    RC_ASSERT(problems_of(sets_in(problems.at(0).name)).at(0).params == problems.at(0).params);
  });
}

TEST(CaseName, HoldsTheWholeProblem) {
  expect_always([] {
    const SelectedProblem problem = problems_of(any_sets()).at(0);
    const std::vector<SelectedProblem> again = problems_of(sets_in(problem.name));
    RC_ASSERT(again.size() == 1U);
    RC_ASSERT(again[0].name == problem.name);
    RC_ASSERT(again[0].params == problem.params);
  });
}

TEST(CaseName, DependsNeitherOnTheOrderOfFlagsNorOnAParameterAddedLater) {
  Workload later = every_kind();
  later.parameters.insert(later.parameters.begin(),
                          {.name = "added", .default_value = std::int64_t{7}});
  expect_always([&] {
    const std::vector<std::string> sets = any_sets();
    RC_ASSERT(problems_of({sets.rbegin(), sets.rend()}, later).at(0).name ==
              problems_of(sets).at(0).name);
  });
}

}  // namespace
TEST(Honours, AnImplementationOnlyGetsValuesThatItKnows) {
  const Workload workload{
      .parameters = {{.name = "n", .default_value = 8},
                     {.name = "type", .default_value = "f32", .opt_in = {"f16"}}}};
  const auto takes = [&](std::vector<std::string> honours, int n, const char* type) {
    try {
      require_honoured(workload, {.honours = std::move(honours)}, {{"n", n}, {"type", type}});
      return true;
    } catch (const Unsupported&) {
      return false;
    }
  };
  EXPECT_TRUE(takes({}, 9, "f64"));
  EXPECT_FALSE(takes({}, 8, "f16"));
  EXPECT_FALSE(takes({"type"}, 8, "f16"));
  EXPECT_TRUE(takes({"type"}, 8, "f64"));
  EXPECT_FALSE(takes({"type"}, 9, "f64"));
  EXPECT_TRUE(takes({"n", "type=f16"}, 9, "f16"));
  EXPECT_FALSE(takes({"n", "type=f16"}, 9, "f32"));
}

TEST(AResult, FailsUntilItIsShownRight) { EXPECT_TRUE(is_failure(Result().status)); }

}  // namespace gpugauge
