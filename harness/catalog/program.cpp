#include "catalog/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace gpugauge {

ThisProgram& this_program() {
  // Reading the link, unlike following it, still works when a rebuild has replaced the program.
  static ThisProgram program{
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/gpugauge",
      {"/proc/self/exe"}};
  return program;
}

void restart_in_python(int argc, char** argv) {
  const char* chosen = std::getenv("GPUGAUGE_PYTHON");
  std::string python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  std::string script = this_program().module_folder / "python/gpugauge/__main__.py";
  std::vector<char*> words{python.data(), script.data()};
  words.insert(words.end(), argv + 1, argv + argc + 1);
  execvp(python.c_str(), words.data());
  throw BadInput(fmt::format(
      "bench files need Python, and {} did not start: {}. Set GPUGAUGE_PYTHON to one with NumPy",
      python, std::strerror(errno)));
}

bool is_bench_file(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".pickle";
}

}  // namespace gpugauge
