#pragma once

#include <map>
#include <optional>

#include "catalog/cases.hpp"
#include "fuzz/sizes.hpp"
#include "supervise/runner.hpp"

namespace gpugauge {

/// One implementation on one device, and all that a search has seen of it.
struct Subject {
  /// The problems that the selection gives it, from which the search starts.
  std::vector<SelectedCase> starts{};
  DeviceRecord device{};
  std::vector<Result> passed{};
  std::optional<Result> failure{};
  /// When it fails, such as "on large values". It may be empty.
  std::string pattern{};
  /// The problems that got no verdict, by cause, and the first of those that did not launch.
  std::map<std::string, std::size_t> left_out{};
  std::optional<Result> declined{};
  /// The least and the greatest of each axis, and the kinds of values, among those that passed.
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> ranges{};
  std::set<std::string> kinds{};
  /// The smallest that passed and still fill a few blocks, the most awkward first.
  std::multimap<double, Result> for_sanitizer{};
  /// The command under which it failed, if a sanitizer found it.
  std::vector<std::string> sanitizer{};
  std::vector<std::string> notes{};
};

/// Runs a subject on problems near one of its starts.
class Prober {
 public:
  Prober(const Catalog& catalog, Runner& runner, Subject& subject, SelectedCase start,
         std::optional<std::string> input);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// The integers among the tunables that it has been offered.
  [[nodiscard]] const std::set<std::int64_t>& tunables() const { return tunables_; }

  /// A pass or a failure, or nothing where the problem got no verdict. Without a `config`, the
  /// candidates take turns. Unless `in_full`, it checks one call on one input.
  std::optional<Result> probe(const Point& point, bool in_full,
                              const std::optional<Params>& config = {});

 private:
  [[nodiscard]] Case case_at(const Point& point) const;
  Result attempt(const Case& each, bool in_full, const std::optional<Params>& config);
  void note_pass(const Point& point, const Result& result);

  const Catalog* catalog_;
  Runner* runner_;
  Subject* subject_;
  SelectedCase start_;
  std::optional<std::string> input_;
  std::vector<Axis> axes_;
  std::set<std::int64_t> tunables_;
  std::size_t turn_ = 0;
};

}  // namespace gpugauge
