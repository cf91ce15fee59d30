#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "workloads/fft.hpp"

/// A real signal's spectrum has X[−k] = conj X[k]. The half that is stored holds both ends of such
/// a pair where the last index is 0 or n / 2. Libraries disagree on what to do when they differ.
namespace gpugauge::fft {

using BinPair = std::pair<std::size_t, std::size_t>;

/// The pairs of bins in one row that must be conjugates. A bin that must be real is its own mate.
std::vector<BinPair> conjugate_bins(const Transform& transform);

/// Makes those pairs exact conjugates, in every row.
template <class Real>
void make_hermitian(const Transform& transform, std::span<Real> spectra);

}  // namespace gpugauge::fft
