#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// Fills the input with the signal of that name or, for `c2r`, with its spectrum. The bytes are the
/// same on every machine, whatever the number of threads.
template <class Real>
void generate_input(const Transform& transform, const std::string& signal, std::uint64_t seed,
                    std::span<Real> input);

/// The memory that `generate_input` takes, at its peak.
std::uint64_t generate_input_bytes(const Transform& transform);

}  // namespace gpugauge::fft
