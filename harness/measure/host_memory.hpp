#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gpugauge/problem.hpp"

namespace gpugauge {

/// What this process can still take: the kernel's estimate, or its control group's limit if less.
std::uint64_t available_host_bytes();

/// Both use all cores.
void copy_bytes(ConstBytes from, Bytes to);
std::optional<std::size_t> first_difference(ConstBytes a, ConstBytes b);

}  // namespace gpugauge
