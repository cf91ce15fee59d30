#pragma once

#include <filesystem>
#include <span>

#include "workloads/fft.hpp"

/// The user's own data: a .npy file with one row a transform. All of these throw BadInput.
namespace gpugauge::fft {

InputDescription inspect_input(const std::filesystem::path& path);

/// Refuses a file that does not suit the problem, or on which no implementation could be right.
void require_suitable_input(const ProblemSpec& spec);

template <class Real>
void read_input(const ProblemSpec& spec, std::span<Real> input);

}  // namespace gpugauge::fft
