#include "fuzz/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gpugauge {
namespace {

constexpr double quick_volume = 1 << 16;
/// An axis this short may be a head's width or a tile's, which a kernel is built around.
constexpr std::int64_t longest_kept = 256;
/// Beyond this, a problem is only ever somewhat larger than the starting one.
constexpr double most_free_volume = 1 << 21;

}  // namespace

std::vector<Axis> axes_to_vary(const Workload& workload, const Params& start) {
  std::vector<Axis> axes;
  for (const Parameter& parameter : workload.parameters) {
    const std::string& name = parameter.name;
    if (!start.has(name)) continue;
    if (parameter.kind == ParameterKind::integer && start.integer(name) > 0) {
      axes.push_back({name, name, start.integer(name)});
    }
    const auto shape =
        parameter.kind == ParameterKind::shape ? start.shape(name) : std::vector<std::size_t>{};
    for (std::size_t i = 0; i < shape.size(); ++i) {
      axes.push_back({name, shape.size() > 1 ? fmt::format("{}[{}]", name, i) : name,
                      static_cast<std::int64_t>(shape[i])});
    }
  }
  return axes;
}

double Point::volume() const {
  double product = 1;
  for (const std::int64_t size : sizes) product *= static_cast<double>(size);
  return product;
}

Point starting_point(const std::vector<Axis>& axes) {
  Point point;
  for (const Axis& axis : axes) point.sizes.push_back(axis.start);
  return point;
}

Point modest_point(const std::vector<Axis>& axes) {
  Point point = starting_point(axes);
  while (point.volume() > quick_volume && std::ranges::max(point.sizes) > longest_kept) {
    *std::ranges::max_element(point.sizes) /= 2;
  }
  return point;
}

Points::Points(std::vector<Axis> axes, Point centre, std::vector<std::string> kinds,
               const std::set<std::int64_t>& tunables, std::uint64_t seed)
    : axes_(std::move(axes)),
      centre_(std::move(centre)),
      kinds_(std::move(kinds)),
      tunables_(tunables.begin(), tunables.end()),
      random_(seed),
      seen_{centre_} {
  std::vector<std::vector<std::int64_t>> lists;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) lists.push_back(awkward_sizes(axis));
  for (std::size_t rank = 0; rank < std::max(lists.empty() ? 0 : lists[0].size(), kinds_.size());
       ++rank) {
    if (rank < kinds_.size()) planned_.push_back({centre_.sizes, kinds_[rank]});
    Point together;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      Point alone = centre_;
      together.sizes.push_back(alone.sizes[axis] = lists[axis][rank]);
      planned_.push_back(within_bounds(alone, axis));
    }
    if (together.volume() <= 4 * std::max(centre_.volume(), quick_volume)) {
      planned_.push_back(together);
    }
    // Few numbers make a row of zeros, or of equal ones.
    if (rank >= kinds_.size() && rank < 2 * kinds_.size()) {
      planned_.push_back(
          {std::vector<std::int64_t>(axes_.size(), 8), kinds_[rank - kinds_.size()]});
    }
  }
  planned_.push_back(starting_point(axes_));
}

std::vector<std::int64_t> Points::awkward_sizes(std::size_t axis) const {
  const std::int64_t near = centre_.sizes[axis];
  const std::int64_t start = std::min<std::int64_t>(axes_[axis].start, std::int64_t{1} << 56);
  std::vector<std::int64_t> sizes{1, near + 1, near - 1, 33, 31, 5, 3, 2, 65, 63, 129, 257, 255};
  for (const std::int64_t tunable : tunables_) {
    sizes.insert(sizes.end(), {tunable + 1, tunable - 1, 2 * tunable + 1});
  }
  // Whole vectors and warps that fill no block, then primes, and then the limits of a block, of a
  // narrow index and of a grid.
  sizes.insert(sizes.end(), {near + 4,
                             32,
                             48,
                             4,
                             8,
                             16,
                             96,
                             192,
                             near * 3 / 2,
                             near * 2,
                             near * 3,
                             7,
                             97,
                             251,
                             1021,
                             1025,
                             2049,
                             4099,
                             start + 1,
                             2 * start + 1,
                             2 * start,
                             4 * start + 1,
                             32769,
                             65537,
                             8 * start});
  const double most = std::max(most_free_volume, 2 * static_cast<double>(start) + 1);
  for (std::int64_t& size : sizes) {
    if (size < 1 || static_cast<double>(size) > most) size = near;
  }
  return sizes;
}

/// Shortens the other axes to make room.
Point Points::within_bounds(Point point, std::size_t kept_axis) const {
  const double most = 8 * std::max(centre_.volume(), quick_volume);
  while (point.volume() > most) {
    std::optional<std::size_t> longest;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (axis != kept_axis && point.sizes[axis] > (longest ? point.sizes[*longest] : 1)) {
        longest = axis;
      }
    }
    if (!longest) break;
    point.sizes[*longest] /= 2;
  }
  return point;
}

Point Points::random_point() {
  // The standard's distributions differ between libraries, and its generators do not.
  const auto below = [this](std::size_t count) { return random_() % count; };
  Point point = centre_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto up_to = [&](std::int64_t most) {
      return 1 + static_cast<std::int64_t>(below(most));
    };
    const std::vector<std::int64_t> awkward = awkward_sizes(axis);
    // A `where` that asks for whole tiles leaves only multiples.
    const std::int64_t tile = std::int64_t{2} << below(8);
    const std::int64_t reach = 2 * centre_.sizes[axis] + 2;
    const std::array choices{point.sizes[axis], awkward[below(awkward.size() - 7)], up_to(reach),
                             up_to(40), tile * up_to(reach / tile + 2)};
    point.sizes[axis] = choices.at(below(choices.size()));
  }
  if (!kinds_.empty() && below(4) == 0) point.values = kinds_[below(kinds_.size())];
  return within_bounds(point, below(axes_.size() + 1));
}

std::optional<Point> Points::next() {
  constexpr int most_repeats = 1000;
  for (int repeats = 0; repeats < most_repeats; ++repeats) {
    const Point point = planned_.empty() ? random_point() : planned_.front();
    if (!planned_.empty()) planned_.pop_front();
    if (seen_.insert(point).second) return point;
  }
  return std::nullopt;
}

}  // namespace gpugauge
