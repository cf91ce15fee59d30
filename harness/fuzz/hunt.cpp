#include "fuzz/hunt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "fuzz/pattern.hpp"
#include "gpugauge/host.hpp"

namespace gpugauge {
namespace {

struct OutOfTime {};

/// Makes one failure small, and looks around it for what the failures share.
class Shrinker {
 public:
  Shrinker(Prober& prober, Subject& subject, Point point, std::map<Point, bool> fails,
           std::function<bool()> has_time)
      : prober_(prober),
        subject_(subject),
        config_(subject.failure.value().config),
        smallest_(std::move(point)),
        fails_(std::move(fails)),
        has_time_(std::move(has_time)) {
    // Another candidate's passes say nothing of this one.
    if (config_) fails_.clear();
    fails_[smallest_] = true;
  }

  void shrink() {
    describe();
    if (!smallest_.values.empty()) adopt({smallest_.sizes, ""});
    for (Point before; before != smallest_;) {
      before = smallest_;
      for (std::size_t axis = 0; axis < smallest_.sizes.size(); ++axis) shrink_axis(axis);
    }
    if (!smallest_.values.empty()) return;
    for (std::size_t axis = 0; axis < smallest_.sizes.size(); ++axis) {
      const std::int64_t size = smallest_.sizes[axis];
      for (const std::int64_t near :
           {size + 1, size + 3, 2 * size, 2 * size + 1, 4 * size, std::int64_t{4}, std::int64_t{8},
            std::int64_t{16}, std::int64_t{32}, std::int64_t{64}}) {
        fails_at(with(axis, near));
      }
    }
    describe();
  }

 private:
  [[nodiscard]] Point with(std::size_t axis, std::int64_t size) const {
    Point point = smallest_;
    point.sizes[axis] = size;
    return point;
  }

  std::optional<Result> fails_at(const Point& point) {
    if (fails_.contains(point) || !has_time_()) return std::nullopt;
    std::optional<Result> result = prober_.probe(point, /*in_full=*/true, config_);
    if (result) fails_[point] = result->status != Status::pass;
    return result && fails_[point] ? result : std::nullopt;
  }

  bool adopt(const Point& point) {
    std::optional<Result> failure = fails_at(point);
    if (!failure) return false;
    subject_.failure = std::move(failure);
    smallest_ = point;
    describe();
    return true;
  }

  /// From below, since a pass is cheap and a failure costs a new worker.
  void shrink_axis(std::size_t axis) {
    std::int64_t passes = 0;
    for (std::int64_t power = 1; power < smallest_.sizes[axis]; power *= 2) {
      for (const std::int64_t size : {power, power + 1, power + power / 2}) {
        if (size >= smallest_.sizes[axis] || adopt(with(axis, size))) break;
        passes = size;
      }
    }
    while (smallest_.sizes[axis] - passes > 1 && has_time_()) {
      const std::int64_t middle = (passes + smallest_.sizes[axis]) / 2;
      if (!adopt(with(axis, middle))) passes = middle;
    }
  }

  void describe() {
    const std::string& kind = smallest_.values;
    std::map<Point, bool> alike = fails_;
    std::erase_if(alike, [](const auto& it) { return !it.first.values.empty(); });
    const std::string rule = pattern_of(prober_.axes(), alike);
    if (kind.empty()) {
      subject_.pattern = rule.empty() ? "" : "when " + rule;
    } else {
      subject_.pattern = kind == "ties" ? "on ties"
                                        : fmt::format("on {} {}", kind,
                                                      kind == "unaligned" ? "buffers" : "values");
    }
  }

  Prober& prober_;
  Subject& subject_;
  std::optional<Params> config_;
  Point smallest_;
  std::map<Point, bool> fails_;
  std::function<bool()> has_time_;
};

class Hunt {
 public:
  Hunt(const Catalog& catalog, Processes& processes, const HuntOptions& options,
       const std::function<void(const Subject&, double)>& show)
      : catalog_(catalog),
        options_(options),
        show_(show),
        runner_(catalog, processes, {options.timeout_s, [this] { stop_if_late(); }}) {}

  void run(std::vector<Subject>& subjects) {
    std::size_t starts_left = 0;
    for (const Subject& subject : subjects) starts_left += subject.starts.size();
    for (Subject& subject : subjects) {
      // What one implementation has damaged must not be blamed on the next.
      runner_.dismiss();
      for (const SelectedCase& start : subject.starts) {
        const double share_s =
            (options_.seconds - clock_.elapsed_s()) / static_cast<double>(starts_left--);
        if (!subject.failure) search(subject, start, share_s);
      }
    }
  }

 private:
  /// The first problem may take longer, so that a search always tells something.
  void stop_if_late() const {
    if (has_verdict_ && clock_.elapsed_s() > options_.seconds) throw OutOfTime();
  }

  void search(Subject& subject, const SelectedCase& start, double share_s) {
    const Stopwatch own;
    Prober prober(catalog_, runner_, subject, start, options_.input);
    std::map<Point, bool> fails;
    const auto judges = [&](const Point& point) {
      stop_if_late();
      show_(subject, clock_.elapsed_s() / options_.seconds);
      // One call shows a wrong size. Values need the second input, which has the other sign.
      std::optional<Result> result = prober.probe(point, /*in_full=*/!point.values.empty());
      // `run` refuses a problem that cannot fail, and could then not repeat the failure.
      if (result && result->status == Status::wrong && point.values.empty() &&
          !prober.probe(point, /*in_full=*/true, result->config)) {
        return false;
      }
      if (!result) return false;
      has_verdict_ = true;
      fails[point] = result->status != Status::pass;
      if (!fails[point]) return true;
      subject.failure = std::move(result);
      Shrinker(prober, subject, point, fails,
               [&, until_s = own.elapsed_s() + std::max(share_s, 5.0)] {
                 show_(subject, clock_.elapsed_s() / options_.seconds);
                 return own.elapsed_s() < until_s;
               })
          .shrink();
      return true;
    };

    runner_.set_timeout(options_.timeout_s);
    Point centre = modest_point(prober.axes());
    if (!judges(centre) && centre != starting_point(prober.axes())) {
      judges(centre = starting_point(prober.axes()));
    }
    // That first problem was compiled for too. One that takes far longer hangs.
    runner_.set_timeout(
        std::min(options_.timeout_s,
                 std::max(10 * own.elapsed_s(), std::clamp(options_.seconds / 2, 10.0, 60.0))));
    std::vector<std::string> kinds;
    if (takes_fuzz(find_workload(catalog_, start.workload))) kinds = fuzz_parameter().choices;
    std::erase(kinds, "none");
    Points points(prober.axes(), centre, kinds, prober.tunables(), options_.seed);
    while (!subject.failure && own.elapsed_s() < share_s) {
      const std::optional<Point> point = points.next();
      if (!point) break;
      judges(*point);
    }
  }

  const Catalog& catalog_;
  const HuntOptions& options_;
  const std::function<void(const Subject&, double)>& show_;
  Stopwatch clock_;
  bool has_verdict_ = false;
  Runner runner_;
};

}  // namespace

void hunt(const Catalog& catalog, Processes& processes, std::vector<Subject>& subjects,
          const HuntOptions& options,
          const std::function<void(const Subject&, double done)>& show) {
  try {
    Hunt(catalog, processes, options, show).run(subjects);
  } catch (const OutOfTime&) {
    return;
  }
}

}  // namespace gpugauge
