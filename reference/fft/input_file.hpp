#pragma once

#include <bit>
#include <filesystem>
#include <span>

#include "gpugauge/random.hpp"
#include "workloads/fft.hpp"

/// The user's own data. What is wrong with it is thrown as BadInput.
namespace gpugauge::fft {

/// Runs `action`, and puts the file's name on whatever is wrong with it.
template <class Action>
auto naming_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const BadInput& error) {
    throw BadInput("cannot use " + path.string() + ": " + error.what());
  }
}

/// A file's hash is the sum of its values' terms, so they can be read in any order.
inline std::uint64_t hash_term(std::size_t position, double value) {
  return Random(std::bit_cast<std::uint64_t>(value)).bits(position);
}
std::string digest_text(std::uint64_t hash);

/// The most that Σ|x| of a row can be, if nothing is to overflow.
long double largest_row_sum(const Transform& transform);

/// For `fft`: a .npy file with one row a transform.
InputDescription inspect_input(const std::filesystem::path& path);

/// Refuses a file that does not suit the problem, or on which no implementation could be right.
void require_suitable_input(const ProblemSpec& spec);

template <class Real>
void read_input(const ProblemSpec& spec, std::span<Real> input);

}  // namespace gpugauge::fft
