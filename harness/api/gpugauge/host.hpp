#pragma once

#include <sys/mman.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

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

/// One buffer's share of a digest: a sum, so threads can add it up in any order, of terms that mix
/// each word with its position. `buffer` is the buffer's own position.
inline std::uint64_t digest_of_words(std::span<const std::uint32_t> words, std::uint64_t buffer) {
  std::uint64_t sum = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : sum) if (words.size() > (1U << 18U))
#endif
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::uint64_t term =
        ((i << 32U | words[i]) + (buffer + 1) * 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9;
    term = (term ^ (term >> 29U)) * 0x94D049BB133111EB;
    sum += term ^ (term >> 32U);
  }
  return sum;
}

}  // namespace gpugauge
