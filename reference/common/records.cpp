#include "common/records.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/artifacts.hpp"
#include "common/digests.hpp"

namespace gpugauge::reference {
namespace {

namespace fs = std::filesystem;

InputDescription inspect(const fs::path& path) {
  const RecordFile file(path);
  return {.digest = file.short_digest(), .fixed = {{"n", static_cast<std::int64_t>(file.count())}}};
}

}  // namespace

Records::Records(const ProblemSpec& spec)
    : spec_(spec),
      count_(spec.params.count("n")),
      most_text_bytes_(spec.input.empty() ? checked_size(count_, Addresses::longest_bytes)
                                          : fs::file_size(spec.input)),
      addresses_(spec.seed, spec.sizes_seed,
                 spec.input.empty() ? spec.params.real("duplicates") : 0) {}

std::size_t Records::load_bytes() const {
  // The file and its records, and a list of starts that grows by doubling.
  return spec_.input.empty() ? 0 : 2 * most_text_bytes_ + 3 * count_ * sizeof(std::size_t);
}

void Records::load() {
  if (spec_.input.empty()) return;
  file_.emplace(spec_.input);
  if (file_->count() != count_ || file_->short_digest() != spec_.params.text("input")) {
    throw BadInput(fmt::format("{}: the file changed during the run", spec_.input.string()));
  }
}

Digest Records::digest(std::size_t index) const {
  Scratch scratch;
  return md5(at(index, scratch));
}

std::string Records::write(const std::string& stem) const {
  Scratch scratch;
  return write_lines(stem + ".input.txt", count_,
                     [&](std::size_t i) { return std::string(at(i, scratch)); });
}

Workload on_records(Workload workload, double most_records) {
  workload.parameters = {{.name = "n",
                          .default_value = 300'000,
                          .main = true,
                          .help = "records",
                          .maximum = most_records},
                         {.name = "duplicates",
                          .kind = ParameterKind::real,
                          .default_value = 0.01,
                          .help = "the share of the generated records that repeat an earlier one",
                          .minimum = 0,
                          .maximum = 1,
                          .applies = [](const Params& params) { return !params.has("input"); }}};
  workload.inspect_input = inspect;
  return workload;
}

Addresses::Addresses(std::uint64_t seed, std::uint64_t sizes_seed, double duplicates)
    : duplicates_(duplicates),
      repeats_(sizes_seed, 0),
      sources_(sizes_seed, 1),
      lengths_(sizes_seed, 2),
      spellings_(seed, 2) {}

/// Half of the repeats are of the record just before, or `hash-compare` would never find two equal.
std::size_t Addresses::original_of(std::size_t index) const {
  while (index > 0 && repeats_.unit(index) < duplicates_) {
    const std::uint64_t bits = sources_.bits(index);
    index = bits % 2 == 0 ? index - 1 : bits / 2 % index;
  }
  return index;
}

std::string_view Addresses::at(std::size_t index, Scratch& scratch) const {
  constexpr std::array<std::string_view, 3> domains = {"@example.com", "@example.net",
                                                       "@example.org"};
  constexpr std::size_t lengths = longest_bytes - shortest_bytes + 1;
  const std::size_t original = original_of(index);
  const std::uint64_t shape = lengths_.bits(2 * original);
  const std::string_view domain = domains[shape % domains.size()];
  const std::size_t wanted_bytes = shortest_bytes + shape / domains.size() % lengths;

  // Spelled from the end, since the letters fill what the number leaves.
  char* const end = scratch.data() + scratch.size();
  char* begin = std::copy_backward(domain.begin(), domain.end(), end);
  std::size_t number = original;
  do {
    *--begin = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  std::uint64_t letters = spellings_.bits(2 * original + 1);
  do {
    *--begin = static_cast<char>('a' + ((letters >> 32U) * 26 >> 32U));
    letters *= 0xD1342543DE82EF95;
  } while (begin > end - wanted_bytes);
  return {begin, end};
}

}  // namespace gpugauge::reference
