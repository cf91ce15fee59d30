#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace gpugauge::fft {

/// An array in fresh pages. Unlike a vector it leaves the first touch, which at a gigabyte costs
/// more than the transform, to the threads that fill it.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t count) : count_(count) {
    const std::size_t size_bytes = count * sizeof(T);
    void* pages =
        mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    pages_.reset(pages, [size_bytes](void* start) { munmap(start, size_bytes); });
    madvise(pages, size_bytes, MADV_HUGEPAGE);  // only a hint
  }

  [[nodiscard]] std::span<T> span() const { return {static_cast<T*>(pages_.get()), count_}; }

 private:
  std::shared_ptr<void> pages_;
  std::size_t count_ = 0;
};

}  // namespace gpugauge::fft
