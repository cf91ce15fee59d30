#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace gpugauge::reference {

/// values[i] = value_at(i), on all cores.
template <class T, class ValueAt>
void tabulate(std::span<T> values, const ValueAt& value_at) {
  // The cost of a value can vary along the array, as it does with the lengths of records.
#pragma omp parallel for schedule(guided, 64) if (values.size() > 1024)
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = value_at(i);
}

/// An array that all cores fill. A vector would first zero it on one, which takes longer.
template <class T>
class Table {
 public:
  Table() = default;

  template <class ValueAt>
  Table(std::size_t size, const ValueAt& value_at)
      : values_(std::make_unique_for_overwrite<T[]>(size)), size_(size) {
    tabulate(span(), value_at);
  }

  [[nodiscard]] std::span<T> span() { return {values_.get(), size_}; }
  [[nodiscard]] std::span<const T> span() const { return {values_.get(), size_}; }
  const T& operator[](std::size_t index) const { return values_[index]; }

 private:
  std::unique_ptr<T[]> values_;
  std::size_t size_ = 0;
};

}  // namespace gpugauge::reference
