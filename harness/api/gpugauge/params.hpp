#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace gpugauge {

/// An integer, a real, or text (a choice, or a shape such as "1080x1920").
using Value = std::variant<std::int64_t, double, std::string>;

/// The resolved parameters of one problem, in the workload's order.
class Params {
 public:
  using Entry = std::pair<std::string, Value>;

  Params() = default;
  Params(std::initializer_list<Entry> entries) : entries_(entries) {}

  [[nodiscard]] bool has(std::string_view name) const { return find(name) != entries_.end(); }

  [[nodiscard]] const Value& at(std::string_view name) const {
    const auto entry = find(name);
    if (entry == entries_.end()) {
      throw std::out_of_range("the problem has no parameter '" + std::string(name) + "'");
    }
    return entry->second;
  }

  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    return std::get<std::int64_t>(at(name));
  }
  /// An integer parameter whose minimum is not negative.
  [[nodiscard]] std::size_t count(std::string_view name) const {
    return static_cast<std::size_t>(integer(name));
  }
  [[nodiscard]] double real(std::string_view name) const { return std::get<double>(at(name)); }
  [[nodiscard]] const std::string& text(std::string_view name) const {
    return std::get<std::string>(at(name));
  }

  /// A shape's extents, slowest axis first.
  [[nodiscard]] std::vector<std::size_t> shape(std::string_view name) const {
    const std::string_view digits = text(name);
    std::vector<std::size_t> extents;
    for (std::size_t begin = 0; begin < digits.size();) {
      const std::size_t end = std::min(digits.find('x', begin), digits.size());
      std::from_chars(digits.data() + begin, digits.data() + end, extents.emplace_back());
      begin = end + 1;
    }
    return extents;
  }

  void set(std::string_view name, Value value) {
    const auto entry = entries_.begin() + (find(name) - entries_.cbegin());
    if (entry == entries_.end()) {
      entries_.emplace_back(name, std::move(value));
    } else {
      entry->second = std::move(value);
    }
  }

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  bool operator==(const Params&) const = default;

 private:
  [[nodiscard]] std::vector<Entry>::const_iterator find(std::string_view name) const {
    return std::find_if(entries_.begin(), entries_.end(),
                        [name](const Entry& entry) { return entry.first == name; });
  }

  std::vector<Entry> entries_;
};

enum class ParameterKind { integer, real, choice, shape };

/// What `--set` accepts for one key. Write it with designated initialisers.
struct Parameter {
  std::string name{};
  ParameterKind kind = ParameterKind::integer;
  Value default_value{};
  /// A main parameter is in every case name; another only when it differs from its default.
  bool main = false;
  std::string help{};
  /// A choice with none takes any text.
  std::vector<std::string> choices{};
  /// Inclusive bounds of a number, or of each extent of a shape.
  double minimum = 1;
  double maximum = std::numeric_limits<double>::max();
  /// If set, the parameter is dropped from problems for which it returns false.
  std::function<bool(const Params&)> applies{};
  /// If set, the value may be given as a size ("512MiB"): how many units of this size fit in it.
  std::function<std::uint64_t(const Params&)> unit_bytes{};
  /// Values, added after the workload's release, that only go to implementations which list them.
  std::vector<std::string> opt_in{};
};

}  // namespace gpugauge
