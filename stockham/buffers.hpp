#pragma once

#include <array>

#include "recipe.hpp"

namespace stockham {

/// One of a run's arrays. On CUDA there is only one buffer, the address space.
template <class Buffer>
struct Located {
  bool is_given;
  Buffer buffer;
  std::size_t offset_bytes;
  bool operator==(const Located&) const = default;
};

/// In the order of `Role`.
template <class Buffer>
using Locations = std::array<Located<Buffer>, role_names.size()>;

/// Throws std::invalid_argument, with the cause, unless the arrays suit the recipe.
template <class Buffer>
void check_buffers(const Recipe& recipe, const Locations<Buffer>& arrays) {
  for (std::size_t role = 0; role < arrays.size(); ++role) {
    const Need& need = recipe.needs[role];
    if (need.bytes == 0) continue;
    if (!arrays[role].is_given) {
      throw std::invalid_argument(std::string("stockham: the ") + role_names[role] + " is null");
    }
    if (arrays[role].offset_bytes % need.alignment_bytes != 0) {
      throw std::invalid_argument(std::string("stockham: the ") + role_names[role] +
                                  " is not aligned to " + std::to_string(need.alignment_bytes) +
                                  " bytes");
    }
  }
  if ((arrays[Role::input] == arrays[Role::output]) != recipe.is_in_place) {
    throw std::invalid_argument(
        "stockham: the output must be the input if the plan is in place, and only then");
  }
}

}  // namespace stockham
