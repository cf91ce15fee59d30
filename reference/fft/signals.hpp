#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gpugauge/random.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// Uniform in [−0.5, 0.5), or over the whole range of an integer type.
template <class Number>
void fill_uniform(const Random& random, std::span<Number> values);

/// Fills the dense input with the signal of that name or, for `c2r`, with its spectrum. For `f16`
/// it is halved until no sum over a row can pass 2^14. The bytes are the same on every machine,
/// whatever the number of threads.
template <class Real>
void generate_input(const Transform& transform, const std::string& signal, std::uint64_t seed,
                    std::span<Real> input);

/// The memory that `generate_input` takes, at its peak.
std::uint64_t generate_input_bytes(const Transform& transform);

}  // namespace gpugauge::fft
