#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "catalog/modules.hpp"

namespace gpugauge {

/// What the harness runs in: the gpugauge executable, or a Python that has loaded it as a library.
struct ThisProgram {
  std::filesystem::path module_folder;
  /// Starts the program again.
  std::vector<std::string> command;
  /// Adds what a bench file declares to `plugins`, and returns the files that it is made of.
  std::function<std::vector<std::string>(const std::string& file, const Catalog&,
                                         Registry& plugins)>
      load_bench_file{};
};

/// The executable, unless Python has put itself there.
ThisProgram& this_program();

/// Replaces the process with a Python that runs the same command line, or throws BadInput.
[[noreturn]] void restart_in_python(int argc, char** argv);

/// A .py file, or the workloads that a notebook has pickled.
bool is_bench_file(const std::filesystem::path& file);

}  // namespace gpugauge
