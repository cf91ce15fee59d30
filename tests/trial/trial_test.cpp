#include <gmock/gmock.h>

#include <gpugauge/trial.hpp>

namespace gpugauge {
namespace {

using testing::HasSubstr;

constexpr int count = 64;

template <class T>
std::vector<T> multiples_of(T step) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = step * static_cast<T>(i + 1);
  return values;
}

template <class T>
Outcome doubling(const char* output, int elements, T factor) {
  Trial trial("cpu");
  trial.input("x", multiples_of<T>(1)).expect(output, multiples_of<T>(2));
  return trial.check([&](const Arrays& arrays) {
    for (int i = 0; i < elements; ++i) {
      arrays.get<T*>(output)[i] = factor * arrays.get<T*>("x")[i % count];
    }
  });
}

TEST(Trial, PassesTheRightAnswerAlsoInPlace) {
  EXPECT_TRUE(doubling("y", count, 2.0F));
  EXPECT_TRUE(doubling("x", count, 2.0));
  EXPECT_TRUE(doubling("y", count, 2));
}

TEST(Trial, SaysWhatIsWrong) {
  EXPECT_THAT(doubling("y", count, 2.001F).message, HasSubstr("relative L2 error"));
  EXPECT_THAT(doubling("y", count, -2).message, HasSubstr("y[0]: expected 2, found -2"));
  EXPECT_THAT(doubling("y", count - 1, 2.0F).message, HasSubstr("unwritten"));
  EXPECT_THAT(doubling("y", count + 1, 2.0F).message, HasSubstr("past the end"));
}

TEST(Trial, RefusesWhatCannotFailOrRun) {
  const auto idle = [](const Arrays&) {};
  EXPECT_THAT(Trial("cpu").expect("y", std::vector<float>(8)).check(idle).message,
              HasSubstr("cannot fail"));
  EXPECT_THAT(Trial("cpu").check(idle).message, HasSubstr("nothing to check"));
  EXPECT_THROW(Trial("abacus"), std::runtime_error);
}

}  // namespace
}  // namespace gpugauge
