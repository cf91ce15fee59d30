#pragma once

#include <functional>
#include <string>

namespace gpugauge {

/// Whether a case's name has a match.
using NameFilter = std::function<bool(const std::string&)>;

/// For the value of `--filter`. It and its result throw BadInput.
NameFilter name_filter(const std::string& pattern);

}  // namespace gpugauge
