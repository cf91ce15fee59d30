#pragma once

#include <string>

#include "gpugauge/errors.hpp"

namespace gpugauge {

/// Runs `action`, and puts "`context`: " before the message of any BadInput that it throws.
template <class Action>
auto with_context(const std::string& context, const Action& action) {
  try {
    return action();
  } catch (const BadInput& error) {
    if (context.empty()) throw;
    throw BadInput(context + ": " + error.what());
  }
}

}  // namespace gpugauge
