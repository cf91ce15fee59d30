#pragma once

#include <string>

#include "gpugauge/problem.hpp"
#include "report/json_input.hpp"

/// Holds one output to its target, which python/gpugauge/_target.py describes.
namespace gpugauge {

struct OutputVerdict {
  OutputAccuracy accuracy{};
  std::string fault{};
  /// For a float: the relative L2 error that its limit comes to, its largest error, and the limit
  /// for that.
  double l2_limit = 0;
  double max_error = 0;
  double max_limit = 0;
  /// More nudges might show that it is right after all.
  bool is_near_miss = false;
};

/// `stated` has what the workload says of the output.
OutputVerdict check_floats(const BufferSpec& spec, ConstBytes found, const JsonNode& described,
                           const OutputAccuracy& stated);
/// With float inputs, another machine's reference may give a slightly different sample.
OutputVerdict check_integers(const BufferSpec& spec, ConstBytes found, const JsonNode& target,
                             const OutputAccuracy& stated, bool has_float_inputs);

}  // namespace gpugauge
