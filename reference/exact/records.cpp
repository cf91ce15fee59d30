#include "records.hpp"

#include <fmt/core.h>

#include "artifacts.hpp"
#include "digests.hpp"

namespace gpugauge::exact {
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
      addresses_(spec.seed, spec.input.empty() ? spec.params.real("duplicates") : 0) {}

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

}  // namespace gpugauge::exact
