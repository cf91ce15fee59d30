#pragma once

#include <cstdint>
#include <memory>

#include "report/json_input.hpp"
#include "report/json_output.hpp"

/// The way to the Python that has loaded the harness. python/gpugauge/_server.py is the other end.
namespace gpugauge::python {

/// Each callback gives its reply, if it has one, to `gpugauge_reply` with `sink`.
using Answer = void (*)(const char* request, void* sink);
using Step = void (*)(std::uint64_t number, bool is_after, void* sink);

void connect(Answer answer, Step step);

/// An exception in Python is thrown here as Refused, Unsupported, OutOfMemory or runtime_error.
std::shared_ptr<const JsonDocument> ask(const Json& request);

/// Keeps a Python object alive, by its number.
class Object {
 public:
  explicit Object(std::uint64_t number) : number_(number) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object();

  /// For a bound function: its call, or the step that follows the timed window.
  void step(bool is_after) const;

 private:
  std::uint64_t number_;
};

}  // namespace gpugauge::python
