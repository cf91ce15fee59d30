#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace gpugauge {

inline constexpr int exit_ok = 0;
/// A wrong result, a failed case, a regression, an outlier.
inline constexpr int exit_finding = 1;
/// The command could not do its job. Any exception ends this way.
inline constexpr int exit_unable = 2;
inline constexpr int exit_interrupted = 130;

/// Declares a command's flags to CLI11, whose header is too heavy to compile once a command.
/// A name without dashes is a positional argument.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  void flag(const std::string& name, bool& target, const std::string& help);
  /// `target` holds the default. `value_name` stands for the value in the help.
  void option(const std::string& name, const std::string& value_name, std::string& target,
              const std::string& help);
  void option(const std::string& name, const std::string& value_name,
              std::optional<std::string>& target, const std::string& help);
  /// A flag that can be repeated, or all remaining positional arguments.
  void option(const std::string& name, const std::string& value_name,
              std::vector<std::string>& target, const std::string& help);
  void choice(const std::string& name, const std::vector<std::string>& choices, std::string& target,
              const std::string& help);
  /// Makes a flag that was declared above mandatory.
  void require(const std::string& name);

 private:
  CLI::App* app_;
};

/// Runs after parsing, and returns the exit status.
using Action = std::function<int()>;

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  /// Declares the flags. Their targets must live as long as the action that it returns.
  std::function<Action(Flags&)> declare;
};

/// `Command::declare` for a struct of options that has `void declare(Flags&)` and `int run()`.
template <class Options>
Action declare_options(Flags& flags) {
  const auto options = std::make_shared<Options>();
  options->declare(flags);
  return [options] { return options->run(); };
}

/// One line on standard error. If nobody is listening there, the command still does its job.
void tell(const std::string& message);

/// Parses the command line, runs the command, and turns exceptions into a message and a status.
int run_command_line(const std::vector<Command>& commands,
                     const std::function<std::string()>& version, int argc, char** argv);

}  // namespace gpugauge
