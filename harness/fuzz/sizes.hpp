#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "gpugauge/problem.hpp"

namespace gpugauge {

/// A number that the search varies: an integer parameter, or one extent of a shape.
struct Axis {
  std::string parameter{};
  /// For the user: "cols", or "n[1]".
  std::string name{};
  std::int64_t start = 1;
};

std::vector<Axis> axes_to_vary(const Workload& workload, const Params& start);

/// One problem of a search.
struct Point {
  /// One for each axis.
  std::vector<std::int64_t> sizes{};
  /// A kind of `--fuzz`, or empty.
  std::string values{};

  [[nodiscard]] double volume() const;
  bool operator==(const Point&) const = default;
  bool operator<(const Point& other) const {
    return std::tie(sizes, values) < std::tie(other.sizes, other.values);
  }
};

Point starting_point(const std::vector<Axis>& axes);

/// The starting problem, with its long axes halved until it is quick.
Point modest_point(const std::vector<Axis>& axes);

/// Problems around `centre`, the likeliest trouble first. Equal arguments give equal sequences.
class Points {
 public:
  Points(std::vector<Axis> axes, Point centre, std::vector<std::string> kinds,
         const std::set<std::int64_t>& tunables, std::uint64_t seed);

  /// Nothing once there is no new one.
  std::optional<Point> next();

 private:
  [[nodiscard]] std::vector<std::int64_t> awkward_sizes(std::size_t axis) const;
  [[nodiscard]] Point within_bounds(Point point, std::size_t kept_axis) const;
  Point random_point();

  std::vector<Axis> axes_;
  Point centre_;
  std::vector<std::string> kinds_;
  std::vector<std::int64_t> tunables_;
  std::mt19937_64 random_;
  std::deque<Point> planned_;
  std::set<Point> seen_;
};

}  // namespace gpugauge
