#pragma once

#include <sys/mman.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <new>

namespace gpugauge {

/// The host's clock, from construction on.
class Stopwatch {
 public:
  [[nodiscard]] double elapsed_s() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Page-aligned memory that no thread has touched, so that all cores can share the first touch.
inline std::shared_ptr<std::byte> allocate_pages(std::size_t size_bytes) {
  const std::size_t mapped_bytes = size_bytes == 0 ? 1 : size_bytes;
  void* pages =
      mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // Only advice: without huge pages the memory is slower to touch, and works all the same.
  madvise(pages, mapped_bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(pages),
          [mapped_bytes](std::byte* start) { munmap(start, mapped_bytes); }};
}

}  // namespace gpugauge
