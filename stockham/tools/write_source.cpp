// Prints a problem's plan for a kind of card, and writes each launch's kernel. It needs no GPU.
//
//   stockham-source h100 "r2c f32 4 96 96" FOLDER

#include <filesystem>
#include <fstream>
#include <iostream>

#include "planner.hpp"
#include "problems.hpp"

namespace stockham {
namespace {

/// With the sizes that their drivers report.
std::map<std::string, Target> cards() {
  const auto amd = [](std::size_t units, std::size_t warp_threads) {
    return amd_target({.block_threads = 256,
                       .block_shared_bytes = 64U << 10U,
                       .units = units,
                       .cache_bytes = 32U << 10U,
                       .warp_threads = warp_threads});
  };
  return {{"h100", nvidia_target(Compiler::nvrtc, 90,
                                 {.block_shared_bytes = 227U << 10U,
                                  .unit_shared_bytes = 228U << 10U,
                                  .units = 132,
                                  .cache_bytes = 50U << 20U})},
          {"h100-opencl", nvidia_target(Compiler::nvidia_opencl, 90, {.units = 132})},
          {"gfx942", amd(304, 64)},
          {"gfx1100", amd(48, 32)}};
}

void write_source(const Target& target, const Transform& transform,
                  const std::filesystem::path& folder) {
  const Recipe recipe = outlines(transform, target).front();
  std::cout << describe(recipe) << '\n';
  std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < recipe.launches.size(); ++i) {
    const auto path =
        folder / (std::to_string(i) + (target.compiler == Compiler::nvrtc ? ".cu" : ".cl"));
    if (!(std::ofstream(path) << write_kernel(recipe.launches[i], target).source << std::flush)) {
      throw std::runtime_error("cannot write " + path.string());
    }
  }
}

}  // namespace
}  // namespace stockham

int main(int count, char** arguments) try {
  const auto cards = stockham::cards();
  if (count != 4 || !cards.contains(arguments[1])) {
    throw std::invalid_argument(
        "usage: stockham-source h100|h100-opencl|gfx942|gfx1100 PROBLEM FOLDER");
  }
  stockham::write_source(cards.at(arguments[1]), stockham::parse_problem(arguments[2]),
                         arguments[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
