#include "workloads/hash_sort.hpp"

#include "common/artifacts.hpp"
#include "common/digests.hpp"
#include "common/records.hpp"
#include "gpugauge/check.hpp"
#include "workloads.hpp"

namespace gpugauge::hash_sort {
namespace {

using namespace reference;

class HashSortProblem final : public Problem {
 public:
  explicit HashSortProblem(const ProblemSpec& spec) : records_(spec), n_(records_.count()) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {array_spec("digests", Role::input, types::u64, {n_, 2}),
            array_spec("order", Role::output, types::u32, {n_})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return records_.load_bytes() + n_ * (sizeof(IndexedDigest) + sizeof(std::uint32_t));
  }

  void generate(std::span<Bytes> initial) override {
    records_.load();
    const auto digests = view_as<Digest>(initial[digests_buffer]);
    tabulate(digests, [&](std::size_t i) { return records_.digest(i); });
    const Table<IndexedDigest> sorted = sort_stably(digests);
    order_ = Table<std::uint32_t>(n_, [&](std::size_t rank) { return sorted[rank].index; });
  }

  [[nodiscard]] Work work() const override {
    return {.bytes = n_ * (sizeof(Digest) + sizeof(std::uint32_t))};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_exact("order", view_as<std::uint32_t>(results[order_buffer]),
                       [&](std::size_t rank) { return order_[rank]; });
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    const auto order = view_as<std::uint32_t>(results[order_buffer]);
    const auto line_at = [&](std::size_t rank) { return std::to_string(order[rank]); };
    return {{"input", records_.write(stem)},
            {"output", write_lines(stem + ".output.txt", n_, line_at)}};
  }

 private:
  Records records_;
  std::size_t n_;
  Table<std::uint32_t> order_;
};

}  // namespace

Workload workload() {
  return on_records({.name = "hash-sort",
                     .summary = "find the stable permutation that orders the records' digests",
                     .make_problem = make_problem<HashSortProblem>},
                    most_ranked_records);
}

}  // namespace gpugauge::hash_sort
