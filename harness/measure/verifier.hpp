#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "gpugauge/module.hpp"
#include "measure/device_problem.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// Ends a case with the status `wrong`.
class WrongOutput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Work that began before the timed window opened, or went on after it closed.
class OutsideWindow : public WrongOutput {
 public:
  OutsideWindow(const Device& device, const std::string& evidence);
};

/// An implementation's work, bound to one placement's buffers.
struct BoundWork {
  Placement* placement;
  Prepared prepared;

  /// The work, and the step that follows it.
  void call() const {
    prepared.work();
    finish_call();
  }
  void finish_call() const {
    if (prepared.after) prepared.after();
  }
};

/// Checks every call of one case. An output whose digest has been verified needs no download; any
/// other goes to the judge. It fills in the result's accuracy and counts.
class Verifier {
 public:
  /// `stem` is the start of the artifacts' names, or empty for none.
  Verifier(DeviceProblem& problem, Result& result, std::string stem);

  /// Follows a call, and throws WrongOutput.
  void check(const BoundWork& work);

  /// Throws unless the guard zones and the inputs that must be kept are unchanged.
  void check_surroundings(Placement& placement);

  [[nodiscard]] double verifying_s() const { return verifying_s_; }

 private:
  void verify(const BoundWork& work, std::uint64_t digest);
  void record(const Verdict& verdict);
  [[nodiscard]] bool is_on_first_input() const { return &problem_->loaded() == &problem_->data(); }
  [[nodiscard]] std::string which_call(std::uint64_t digest);

  DeviceProblem* problem_;
  Result* result_;
  std::string artifact_stem_;
  /// By the input's seed.
  std::map<std::uint64_t, std::set<std::uint64_t>> verified_;
  std::size_t calls_ = 0;
  double verifying_s_ = 0;
};

/// The start of the names of a case's artifacts.
std::string artifact_stem(const Case& each);

/// Makes `worst` the worse of the two, field by field. NaN is worse than any number.
void keep_worst(std::optional<Accuracy>& worst, const std::optional<Accuracy>& other);

/// Adds the warning unless there is one of its kind.
void add_warning(std::vector<Warning>& warnings, const std::optional<Warning>& warning);

}  // namespace gpugauge
