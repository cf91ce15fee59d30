#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpugauge {

/// "unknown workload 'ftt'; did you mean 'fft'? Known: fft, julia"
std::string unknown_name(std::string_view kind, std::string_view name,
                         std::vector<std::string> known);

}  // namespace gpugauge
