// Mistakes, as C++ and C are told of them. tests/cli/test_stockham_layouts.py has the C interface
// at work.

#include <gmock/gmock.h>
#include <stockham.h>

#include <limits>

#include "buffers.hpp"
#include "planner.hpp"

namespace stockham {
namespace {

using testing::HasSubstr;

TEST(Mistakes, ATransformsAreNamed) {
  const std::vector<std::pair<Transform, const char*>> mistakes{
      {{.shape = {4, 4}, .axes = {2}}, "beyond the shape"},
      {{.shape = {4, 4}, .axes = {1, 1}}, "named twice"},
      {{.shape = {4}, .scale = 1e-60}, "the scale"},
      {{.shape = {4}, .scale = std::numeric_limits<double>::quiet_NaN()}, "the scale"},
      {{.shape = {4, 4}, .input_shape = {4}}, "one extent for each axis"},
      {{.shape = {4, 4}, .axes = {1}, .input_shape = {3, 4}}, "only an axis that is transformed"},
      {{.shape = {8}, .kind = Kind::r2c, .output_shape = {6}}, "larger than the result"},
      {{.shape = {4}, .filter_strides = {0, 1}}, "only a convolution"},
      {{.shape = {4}, .output_type = Type::f64}, "f64 mixes"},
      {{.shape = {4}, .kind = Kind::c2r, .has_real_input = true}, "has_real_input"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { arrays_of(mistake.first); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr(mistake.second)));
  }
}

TEST(Mistakes, ARealArrayMayBeginAnywhereOnlyIfThePlanSaysSo) {
  Transform transform{.shape = {8}, .kind = Kind::r2c};
  const Locations<int> arrays{{{true, 1, 4}, {true, 1, 40}}};
  EXPECT_THROW(check_buffers(outlines(transform, {}).front(), arrays), std::invalid_argument);
  transform.is_unaligned = true;
  EXPECT_NO_THROW(check_buffers(outlines(transform, {}).front(), arrays));
}

TEST(Mistakes, CGetsAStatusAndItsCause) {
  stockham_plan* plan = nullptr;
  EXPECT_EQ(stockham_plan_cuda(nullptr, nullptr, &plan), STOCKHAM_INVALID_ARGUMENT);
  EXPECT_THAT(stockham_last_error(), HasSubstr("the transform"));
  stockham_transform transform{};
  transform.axis_count = 1;
  EXPECT_EQ(stockham_plan_opencl(nullptr, &transform, nullptr, &plan), STOCKHAM_INVALID_ARGUMENT);
  EXPECT_THAT(stockham_last_error(), HasSubstr("axis_count"));
  EXPECT_EQ(plan, nullptr);
  EXPECT_EQ(stockham_run_cuda(plan, nullptr, nullptr), STOCKHAM_INVALID_ARGUMENT);
  stockham_destroy(plan);
}

}  // namespace
}  // namespace stockham
