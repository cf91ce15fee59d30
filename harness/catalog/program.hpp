#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpugauge {

/// What the harness runs in: the gpugauge executable, or a Python that has loaded it as a library.
struct ThisProgram {
  std::filesystem::path module_folder;
  /// Starts the program again.
  std::vector<std::string> command;
  bool is_python = false;
};

/// The executable, unless Python has put itself there.
ThisProgram& this_program();

/// Starts the program in a Python, which can run bench files.
std::vector<std::string> python_command();

/// Why that command did not start, from `errno`.
std::string why_python_failed(const std::string& python, int error);

/// Replaces the process with a Python that runs these arguments, or throws BadInput.
[[noreturn]] void restart_in_python(const std::vector<std::string>& arguments);

/// A .py file, or the workloads that a notebook has pickled.
bool is_bench_file(const std::filesystem::path& file);

}  // namespace gpugauge
