// The one-call MD5() is deprecated, and still the plainest.
#define OPENSSL_API_COMPAT 10101
#include <openssl/md5.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "faults.hpp"
#include "workloads/copy.hpp"
#include "workloads/hash_compare.hpp"
#include "workloads/hash_sort.hpp"
#include "workloads/julia.hpp"
#include "workloads/settle.hpp"

namespace gpugauge::planted {
namespace {

template <class T>
std::span<T> elements(const Buffer& buffer) {
  return {buffer.as<T>(), buffer.size_bytes / sizeof(T)};
}

struct Julia {
  Julia(const Params& params, Buffers buffers)
      : view(julia::view_of(params)),
        picture(elements<julia::Pixel>(buffers[julia::picture_buffer])) {}

  [[nodiscard]] float start(std::int32_t coordinate) const {
    const std::int32_t half = view.size / 2;
    return static_cast<float>(half - coordinate) * view.step;
  }

  [[nodiscard]] julia::Pixel pixel(float r, float i) const {
    for (std::int32_t k = 0; k < view.iterations; ++k) {
      const float next_r = std::fma(r, r, std::fma(-i, i, view.re));
      i = std::fma(r + r, i, view.im);
      r = next_r;
      if (std::fma(r, r, i * i) > julia::escape_norm) return julia::outside;
    }
    return julia::inside;
  }

  void run() const {
    auto next = picture.begin();
    for (std::int32_t y = 0; y < view.size; ++y) {
      for (std::int32_t x = 0; x < view.size; ++x) *next++ = pixel(start(x), start(y));
    }
  }

  julia::View view;
  std::span<julia::Pixel> picture;
};

struct HashCompare {
  HashCompare(const Params& /*params*/, Buffers buffers)
      : text(elements<unsigned char>(buffers[hash_compare::text_buffer])),
        offsets(elements<std::uint64_t>(buffers[hash_compare::offsets_buffer])),
        digests(elements<Digest>(buffers[hash_compare::digests_buffer])),
        relations(elements<char>(buffers[hash_compare::relations_buffer])) {}

  void run() const {
    for (std::size_t i = 0; i < digests.size(); ++i) {
      std::array<unsigned char, MD5_DIGEST_LENGTH> bytes{};
      MD5(&text[offsets[i]], offsets[i + 1] - offsets[i], bytes.data());
      digests[i] = digest_of_bytes(bytes);
      relations[i] =
          i == 0 ? hash_compare::no_previous : hash_compare::relation(digests[i - 1], digests[i]);
    }
  }

  std::span<unsigned char> text;
  std::span<std::uint64_t> offsets;
  std::span<Digest> digests;
  std::span<char> relations;
};

struct HashSort {
  HashSort(const Params& /*params*/, Buffers buffers)
      : digests(elements<Digest>(buffers[hash_sort::digests_buffer])),
        order(elements<std::uint32_t>(buffers[hash_sort::order_buffer])) {}

  void run() const {
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [this](std::uint32_t a, std::uint32_t b) {
      if (digests[a] == digests[b]) return keeps_ties ? a < b : b < a;
      return digests[a] < digests[b];
    });
  }

  std::span<Digest> digests;
  std::span<std::uint32_t> order;
  bool keeps_ties = true;
};

struct ScatterIf {
  ScatterIf(const Params& params, Buffers all)
      : task(copy::task_of(params)), buffers(all.begin(), all.end()) {
    if (task.op != copy::Op::scatter_if || task.is_u64) throw Unsupported("only scatter_if on u32");
  }

  void run() const {
    const auto words = [this](std::size_t buffer) { return buffers[buffer].as<std::uint32_t>(); };
    for (std::size_t i = 0; i < task.n; ++i) {
      if (!copy::selects(task.predicate, words(copy::stencil_buffer)[i])) continue;
      words(copy::output_buffer)[words(copy::map_buffer)[i]] = words(copy::values_buffer)[i];
    }
  }

  copy::Task task;
  std::vector<Buffer> buffers;
};

struct Settle {
  Settle(const Params& /*params*/, Buffers buffers)
      : bets(elements<settle::Bet>(buffers[settle::bets_buffer])),
        settled(elements<settle::Bet>(buffers[settle::settled_buffer])) {}

  void pay_winners() const {
    for (std::size_t i = 0; i < bets.size(); ++i) {
      if (bets[i].is_win != 0) {
        settled[i] = {bets[i].user_id, 0, 0, bets[i].odds * bets[i].credit, 0};
      }
    }
  }

  void run() const {
    std::fill(settled.begin(), settled.end(), settle::Bet{});
    pay_winners();
  }

  std::span<settle::Bet> bets;
  std::span<settle::Bet> settled;
};

}  // namespace

void plant_workload_faults(Registry& registry) {
  plant<Julia>(registry, "julia", "one-iteration-short", [](Julia job) {
    --job.view.iterations;
    job.run();
  });
  plant<HashCompare>(registry, "hash-compare", "cut-digests", [](const HashCompare& job) {
    job.run();
    for (Digest& digest : job.digests) digest.low = 0;
  });
  plant<HashCompare>(registry, "hash-compare", "wrong-neighbour", [](const HashCompare& job) {
    job.run();
    for (std::size_t i = 1; i + 1 < job.digests.size(); ++i) {
      job.relations[i] = hash_compare::relation(job.digests[i + 1], job.digests[i]);
    }
  });
  plant<HashSort>(registry, "hash-sort", "unstable", [](HashSort job) {
    job.keeps_ties = false;
    job.run();
  });
  plant<ScatterIf>(registry, "copy", "ignores-stencil", [](ScatterIf job) {
    job.task.predicate = copy::Predicate::always;
    job.run();
  });
  plant<Settle>(registry, "settle", "forgets-losers", &Settle::pay_winners);
}

}  // namespace gpugauge::planted
