#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "../property.hpp"
#include "report/report_json.hpp"

namespace gpugauge {

// The installed headers' types. The bindings stop compiling when one of them gains a field.
bool operator==(const OutputAccuracy& a, const OutputAccuracy& b) {
  const auto& [name, error, used, limit, is_stated, atol, check, note, sample, noise] = a;
  return std::tie(name, error, used, limit, is_stated, atol, check, note, sample, noise) ==
         std::tie(b.name, b.error, b.limit_used, b.limit, b.is_limit_stated, b.atol, b.check,
                  b.note, b.sample, b.sample_noise);
}

bool operator==(const Accuracy& a, const Accuracy& b) {
  const auto& [metric, error, limit, max_error, max_limit, outputs] = a;
  return std::tie(metric, error, limit, max_error, max_limit, outputs) ==
         std::tie(b.metric, b.error, b.limit, b.max_error, b.max_limit, b.outputs);
}

bool operator==(const Work& a, const Work& b) {
  const auto& [bytes, flops, type, certain_bytes] = a;
  return bytes == b.bytes && flops == b.flops && type == b.type && certain_bytes == b.certain_bytes;
}

bool operator==(const Unavailable& a, const Unavailable& b) {
  const auto& [what, why, cure] = a;
  return what == b.what && why == b.why && cure == b.cure;
}

namespace {

bool same(const Result& a, const Result& b) {
  const auto fields = [](const Result& it) {
    return std::tie(it.name, it.workload, it.params, it.backend, it.impl, it.device, it.host,
                    it.status, it.message, it.accuracy, it.work, it.time, it.warnings, it.artifacts,
                    it.metrics);
  };
  return fields(a) == fields(b);
}

std::uint64_t any_count() { return *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()); }

std::string any_text() {
  const std::vector<std::string> pieces{
      "a", "/", "\"", "\\", "\n", "\x1b", " ", "µ", "日", "😀", "NaN", "]}", std::string(1, '\0')};
  std::string text;
  for (std::uint64_t i = any_below(5); i > 0; --i) text += pieces[any_below(pieces.size())];
  return text;
}

/// Any finite bit pattern, or a whole number, which JSON could mistake for an integer.
double any_real() {
  const auto real = std::bit_cast<double>(any_count());
  return std::isfinite(real) && any_below(4) != 0 ? real : static_cast<double>(any_below(3));
}

template <class Make>
auto maybe(Make make) {
  return any_below(3) == 0 ? std::nullopt : std::optional(make());
}

template <class Make>
auto some(Make make) {
  std::vector<decltype(make())> items;
  for (std::uint64_t i = any_below(4); i > 0; --i) items.push_back(make());
  return items;
}

std::map<std::string, std::string> any_texts() {
  std::map<std::string, std::string> texts;
  for (const std::string& key : some(any_text)) texts[key] = any_text();
  return texts;
}

Params any_params() {
  Params params;
  for (const std::string& name : some(any_text)) {
    const std::vector<Value> kinds{static_cast<std::int64_t>(any_count()), any_real(), any_text()};
    params.set(name, kinds[any_below(kinds.size())]);
  }
  return params;
}

OutputAccuracy any_output() {
  return {any_text(), any_real(), any_real(), any_real(),   any_below(2) == 0,
          any_real(), any_text(), any_text(), {any_real()}, {any_real()}};
}

Result any_result() {
  return {{any_text(), any_text(), any_params(), any_text(), any_text(), any_text(), any_text()},
          static_cast<Status>(any_below(8)),
          any_text(),
          maybe([] {
            return Accuracy{any_text(),      any_real(),      any_real(),
                            maybe(any_real), maybe(any_real), some(any_output)};
          }),
          maybe([] {
            return Work{any_count(), any_count(), any_text(), maybe(any_count)};
          }),
          maybe([] {
            return Timing{some([] { return some(any_real); }), maybe(any_real), maybe(any_real),
                          maybe(any_real), maybe(any_real)};
          }),
          some([] {
            return Warning{any_text(), any_text()};
          }),
          any_texts(),
          {{any_text(), any_real()}}};
}

DeviceRecord any_device() {
  return {any_text(),  any_text(),  static_cast<DeviceType>(any_below(2)),
          any_text(),  any_text(),  any_text(),
          any_count(), any_texts(), {maybe(any_real), maybe(any_real), maybe(any_real)}};
}

Report any_report() {
  return {any_below(2) == 0,
          any_text(),
          any_text(),
          {any_text(), any_text(), any_text(), some(any_text)},
          {any_count(), static_cast<Cache>(any_below(2)), any_count(), any_below(2) == 0,
           any_below(2) == 0, any_below(2) == 0, any_below(2) == 0, maybe([] { return 1e-5; }),
           maybe([] {
             return Shard{any_below(5), 5 + any_below(5)};
           }),
           any_text()},
          some([] {
            return Unavailable{any_text(), any_text(), any_text()};
          }),
          some(any_device),
          some(any_result),
          maybe([] {
            return Revision{any_text(), any_text(), any_text(), any_below(2) == 0};
          }),
          any_texts()};
}

TEST(ReportJson, AnyReportSurvivesWriteThenRead) {
  expect_always([] {
    const Report report = any_report();
    const Report read = parse_report(report_json(report));
    RC_ASSERT(std::tie(read.complete, read.label, read.started) ==
              std::tie(report.complete, report.label, report.started));
    RC_ASSERT(static_cast<bool>(read.tool == report.tool && read.settings == report.settings));
    RC_ASSERT(static_cast<bool>(read.unavailable == report.unavailable));
    RC_ASSERT(static_cast<bool>(read.revision == report.revision && read.meta == report.meta));
    RC_ASSERT(static_cast<bool>(read.devices == report.devices));
    RC_ASSERT(std::equal(read.results.begin(), read.results.end(), report.results.begin(),
                         report.results.end(), same));
    for (const Result& result : report.results) {
      const std::string line = result_json(result);
      RC_ASSERT(line.find('\n') == std::string::npos);
      RC_ASSERT(same(parse_result(line), result));
    }
  });
}

TEST(ReportJson, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(parse_result(result_json({{},
                                      Status::pass,
                                      "a\xff"
                                      "b"}))
                .message,
            "a\uFFFDb");
}

TEST(ReportJson, NumbersThatAreNotFiniteBecomeNull) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Result result;
  result.accuracy = Accuracy{.error = std::nan(""), .max_error = infinity};
  result.time = Timing{.rounds = {{1, infinity, 3}}, .setup_s = infinity};
  const std::string line = result_json(result);
  EXPECT_NE(line.find(R"("error":null)"), std::string::npos);
  EXPECT_NE(line.find(R"("median_s":2.0)"), std::string::npos);

  const Result read = parse_result(line);
  EXPECT_TRUE(std::isnan(read.accuracy.value().error));
  EXPECT_EQ(read.time, (Timing{.rounds = {{1, 3}}}));
}

}  // namespace
}  // namespace gpugauge
