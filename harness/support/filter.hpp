#pragma once

#include <functional>
#include <string>

namespace gpugauge {

/// Whether a case's name has a match for the value of `--filter`. Both calls throw BadInput.
std::function<bool(const std::string&)> name_filter(const std::string& pattern);

}  // namespace gpugauge
