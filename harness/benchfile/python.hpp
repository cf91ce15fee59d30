#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "report/json_input.hpp"
#include "report/json_output.hpp"

/// The way to the Python that has loaded the harness. Each request is the class of that name in
/// python/gpugauge/_requests.py. What it raises is thrown here as Refused, Unsupported, OutOfMemory
/// or runtime_error, and so is the lack of a reply.
namespace gpugauge::python {

/// Gives its reply to `gpugauge_reply`, with `sink`.
using Answer = void (*)(const char* request, void* sink);
/// Calls a function so many times, or for 0 takes the step after the timed window. It may be timed,
/// so it only sets `is_done` unless it fails.
using Step = void (*)(std::uint64_t function, std::uint64_t calls, void* sink, bool* is_done);

void connect(Answer answer, Step step);

using Reply = std::shared_ptr<const JsonDocument>;

/// Imports the slow libraries that a bench file opens with, and runs none of its own code.
void import_ahead(const std::string& file);
/// Imports those of these libraries, or of all, that functions of a built-in workload use.
void import_libraries(const std::vector<std::string>& libraries);
/// Returns true in a copy of this process that has no parent, and false here.
bool fork_orphan();
/// Returns what the file declares, as JSON.
std::string run_bench_file(const std::string& file);

Reply make_problem(std::uint64_t workload, const ProblemSpec& spec);
/// Each of `inputs` and `results` gives arrays' addresses by their names.
void place_inputs(std::uint64_t problem, const Json& inputs);
Reply targets(std::uint64_t problem, std::optional<double> limit, bool is_second_look);
Reply own_faults(std::uint64_t problem, const Json& results, const Json& inputs);
/// `other` is 0 for none.
void require_able_to_fail(std::uint64_t problem, std::uint64_t other, std::optional<double> limit);

Reply kernel_source(std::uint64_t implementation, const Params& params);
Reply scratch(std::uint64_t implementation, const Params& params);
Reply prepare(std::uint64_t implementation, const Params& params, const Json& buffers,
              const Device& device);

/// Keeps a Python object alive, by its number.
class Object {
 public:
  explicit Object(std::uint64_t number) : number_(number) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object();

  [[nodiscard]] std::uint64_t number() const { return number_; }

  /// For a bound function.
  void call(std::size_t times) const;
  void finish_call() const { call(0); }

 private:
  std::uint64_t number_;
};

}  // namespace gpugauge::python
