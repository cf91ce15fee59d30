#include "workloads/hash_tree.hpp"

#include <algorithm>

#include "common/artifacts.hpp"
#include "common/digests.hpp"
#include "common/records.hpp"
#include "gpugauge/check.hpp"
#include "workloads.hpp"

namespace gpugauge::hash_tree {
namespace {

using namespace reference;

/// Half of the queries are stored digests. Of the rest, one in eight is a stored digest with one
/// bit flipped, which a comparison of only some of the bits would take for a hit.
Digest make_query(std::span<const Digest> sorted, const Random& random, std::size_t index) {
  const std::uint64_t choice = random.bits(3 * index);
  const std::uint64_t kind = choice % 16;
  if (kind > 8) return {.low = random.bits(3 * index + 1), .high = random.bits(3 * index + 2)};
  Digest query = sorted[random.below(sorted.size(), 3 * index + 1)];
  if (kind == 8) {
    const std::uint64_t bit = choice / 16 % 128;
    (bit < 64 ? query.low : query.high) ^= std::uint64_t{1} << (bit % 64);
  }
  return query;
}

/// Looks digests up by their first two bytes and a binary search of those that share them.
class Directory {
 public:
  explicit Directory(std::span<const Digest> sorted)
      : sorted_(sorted), starts_((1U << 16U) + 1, [&](std::size_t page) {
          return std::partition_point(sorted.data(), sorted.data() + sorted.size(),
                                      [&](const Digest& digest) { return page_of(digest) < page; });
        }) {}

  [[nodiscard]] std::int32_t rank_of(const Digest& query) const {
    const Digest* const end = starts_[page_of(query) + 1];
    const Digest* const found = std::lower_bound(starts_[page_of(query)], end, query);
    if (found == end || *found != query) return absent;
    return static_cast<std::int32_t>(found - sorted_.data());
  }

 private:
  static std::size_t page_of(const Digest& digest) { return digest.high >> 48U; }

  std::span<const Digest> sorted_;
  Table<const Digest*> starts_;
};

class HashTreeProblem final : public Problem {
 public:
  explicit HashTreeProblem(const ProblemSpec& spec)
      : records_(spec), n_(records_.count()), random_(spec.seed, query_stream) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {array_spec("sorted", Role::input, types::u64, {n_, 2}),
            array_spec("queries", Role::input, types::u64, {n_, 2}),
            array_spec("answers", Role::output, types::i32, {n_})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return records_.load_bytes() + n_ * (sizeof(IndexedDigest) + sizeof(std::int32_t));
  }

  void generate(std::span<Bytes> initial) override {
    records_.load();
    const auto sorted = view_as<Digest>(initial[sorted_buffer]);
    tabulate(sorted, [&](std::size_t i) { return records_.digest(i); });
    const Table<IndexedDigest> ranked = sort_stably(sorted);
    tabulate(sorted, [&](std::size_t rank) { return ranked[rank].digest; });

    const auto queries = view_as<Digest>(initial[queries_buffer]);
    tabulate(queries, [&](std::size_t i) { return make_query(sorted, random_, i); });
    const Directory directory(sorted);
    answers_ =
        Table<std::int32_t>(n_, [&](std::size_t i) { return directory.rank_of(queries[i]); });
  }

  [[nodiscard]] Work work() const override {
    return {.bytes = n_ * (2 * sizeof(Digest) + sizeof(std::int32_t))};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_exact("answers", view_as<std::int32_t>(results[answers_buffer]),
                       [&](std::size_t i) { return answers_[i]; });
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    const auto queries = view_as<Digest>(results[queries_buffer]);
    const auto answers = view_as<std::int32_t>(results[answers_buffer]);
    const auto query_at = [&](std::size_t i) { return hex(queries[i]); };
    const auto answer_at = [&](std::size_t i) { return std::to_string(answers[i]); };
    return {{"input", records_.write(stem)},
            {"queries", write_lines(stem + ".queries.txt", n_, query_at)},
            {"output", write_lines(stem + ".output.txt", n_, answer_at)}};
  }

 private:
  /// Clear of the streams that make the addresses.
  static constexpr std::uint64_t query_stream = 16;

  Records records_;
  std::size_t n_;
  Random random_;
  Table<std::int32_t> answers_;
};

}  // namespace

Workload workload() {
  return on_records({.name = "hash-tree",
                     .summary = "build a search tree of sorted digests, and look up as many",
                     .make_problem = make_problem<HashTreeProblem>},
                    most_ranked_records);
}

}  // namespace gpugauge::hash_tree
