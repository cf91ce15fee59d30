#include "catalog/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "gpugauge/errors.hpp"

namespace gpugauge {

ThisProgram& this_program() {
  // Reading the link, unlike following it, still works when a rebuild has replaced the program.
  static ThisProgram program{
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/gpugauge",
      {"/proc/self/exe"}};
  return program;
}

std::vector<std::string> python_command() {
  if (this_program().is_python) return this_program().command;
  const char* chosen = std::getenv("GPUGAUGE_PYTHON");
  std::filesystem::path python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  // A worker may start in another folder.
  if (python.has_parent_path()) python = std::filesystem::absolute(python);
  return {python, this_program().module_folder / "python/gpugauge/__main__.py"};
}

std::string why_python_failed(const std::string& python, int error) {
  return fmt::format(
      "bench files need Python, and {} did not start: {}. Set GPUGAUGE_PYTHON to one with NumPy",
      python, std::strerror(error));
}

void restart_in_python(const std::vector<std::string>& arguments) {
  std::vector<std::string> command = python_command();
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  execvp(words.front(), words.data());
  throw BadInput(why_python_failed(command.front(), errno));
}

bool is_bench_file(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".pickle";
}

}  // namespace gpugauge
