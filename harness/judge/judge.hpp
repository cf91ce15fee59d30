#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "catalog/modules.hpp"
#include "judge/problem_data.hpp"

namespace gpugauge {

/// Owns each problem, its reference and its limits, and gives the verdicts. It runs no
/// implementation. Its functions throw whatever a workload throws.
class Judge {
 public:
  /// `input_file` is the user's own data, or empty.
  Judge(const Catalog& catalog, Settings settings, std::string input_file);
  ~Judge();

  /// Null for another input if the seed does not change the input, if it changes a size, or if
  /// there is no room. Asking for the second input also refuses a problem that cannot fail.
  const ProblemData* problem(const ProblemKey& key);

  /// `results` has the outputs and in-outs. There is a fault wherever an error is over its limit.
  Verdict verdict(const ProblemKey& key, const HostBuffers& results);
  Artifacts write_artifacts(const ProblemKey& key, const HostBuffers& results,
                            const std::string& stem);

  /// An output that has passed needs no reference when it comes again, from any case or round.
  void remember(const ProblemKey& key, std::uint64_t digest, Verdict verdict);
  std::optional<Verdict> recall(const ProblemKey& key, std::uint64_t digest);

  /// The cards on which a reference or a bench file has opened a context in this process.
  [[nodiscard]] std::vector<std::string> open_cards() const;

 private:
  struct Instance;
  struct Entry;

  Entry& enter(const ProblemKey& key);
  void leave(Entry& entry);
  Instance* instance(const ProblemKey& key);
  std::unique_ptr<Instance> make_first(const ProblemKey& key, Entry& entry);
  std::unique_ptr<Instance> make_other(const ProblemKey& key, const ProblemSpec& spec,
                                       const Instance& first);
  std::unique_ptr<Instance> make_second(const ProblemKey& key, const Instance& first);
  [[nodiscard]] ProblemSpec spec_for(const ProblemKey& key) const;

  const Catalog* catalog_;
  Settings settings_;
  std::string input_file_;
  std::map<std::string, std::unique_ptr<Entry>> entries_;
  Entry* current_ = nullptr;
  /// Problems are kept for later rounds while they fit in this much.
  std::uint64_t budget_bytes_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace gpugauge
