#include "workloads/hash_compare.hpp"

#include <fmt/core.h>

#include <cstring>
#include <numeric>

#include "common/artifacts.hpp"
#include "common/digests.hpp"
#include "common/records.hpp"
#include "gpugauge/check.hpp"
#include "workloads.hpp"

namespace gpugauge::hash_compare {
namespace {

using namespace reference;

/// The word that holds the byte after the last record must be there to read.
std::size_t padded(std::size_t text_bytes) { return text_bytes / 4 * 4 + 4; }

std::string describe_relation(char sign) {
  return sign >= ' ' && sign <= '~' ? fmt::format("'{}'", sign)
                                    : fmt::format("0x{:02x}", static_cast<unsigned char>(sign));
}

class HashCompareProblem final : public Problem {
 public:
  explicit HashCompareProblem(const ProblemSpec& spec) : records_(spec), n_(records_.count()) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {{"text", Role::input, padded(records_.most_text_bytes()), types::u8},
            array_spec("offsets", Role::input, types::u64, {n_ + 1}),
            array_spec("digests", Role::output, types::u64, {n_, 2}),
            array_spec("relations", Role::output, types::u8, {n_})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return records_.load_bytes() + n_ * sizeof(Digest);
  }

  void generate(std::span<Bytes> initial) override {
    records_.load();
    const auto offsets = view_as<std::uint64_t>(initial[offsets_buffer]);
    tabulate(offsets, [&](std::size_t i) {
      Records::Scratch scratch;
      return i == 0 ? 0 : records_.at(i - 1, scratch).size();
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    text_bytes_ = offsets.back();

    Bytes& text = initial[text_buffer];
    if (padded(text_bytes_) > text.size()) throw BadInput("the input grew during the run");
    text = text.first(padded(text_bytes_));
    std::memset(&text[text_bytes_], 0, text.size() - text_bytes_);
    digests_ = Table<Digest>(n_, [&](std::size_t i) {
      Records::Scratch scratch;
      const std::string_view record = records_.at(i, scratch);
      std::memcpy(&text[offsets[i]], record.data(), record.size());
      return md5(record);
    });
  }

  [[nodiscard]] Work work() const override {
    return {.bytes = text_bytes_ + n_ * (sizeof(std::uint64_t) + sizeof(Digest) + 1)};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    const auto digest_at = [&](std::size_t i) { return digests_[i]; };
    const auto relation_at = [&](std::size_t i) {
      return i == 0 ? no_previous : relation(digests_[i - 1], digests_[i]);
    };
    return both(check_exact("digests", view_as<Digest>(results[digests_buffer]), digest_at, hex),
                check_exact("relations", view_as<char>(results[relations_buffer]), relation_at,
                            describe_relation));
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    const auto digests = view_as<Digest>(results[digests_buffer]);
    const auto relations = view_as<char>(results[relations_buffer]);
    Records::Scratch scratch;
    const auto line_at = [&](std::size_t i) {
      return fmt::format("{}\t{}\t{}", hex(digests[i]), relations[i], records_.at(i, scratch));
    };
    return {{"input", records_.write(stem)},
            {"output", write_lines(stem + ".output.txt", n_, line_at)}};
  }

 private:
  Records records_;
  std::size_t n_;
  std::size_t text_bytes_ = 0;
  Table<Digest> digests_;
};

}  // namespace

Workload workload() {
  return on_records({.name = "hash-compare",
                     .summary = "hash each record with MD5, and compare it with the one before",
                     .make_problem = make_problem<HashCompareProblem>},
                    Parameter{}.maximum);
}

}  // namespace gpugauge::hash_compare
