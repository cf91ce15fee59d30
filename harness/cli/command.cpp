#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>

#include "gpugauge/errors.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// CLI11 only lists what it did not expect; this names the flag or command that was meant.
void reject_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  const std::string& extra = extras.front();
  std::vector<std::string> known;
  if (extra.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    throw BadInput(unknown_name("flag", extra.substr(0, extra.find('=')), known));
  }
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  throw BadInput(unknown_name(known.empty() ? "argument" : "command", extra, known));
}

/// CLI11's own refusal is "At Most 1 required but received 2".
CLI::Option* only_once(CLI::Option* option) {
  return option->check([option](const std::string& /*value*/) {
    return std::string(option->count() > 1 ? "it can be given only once" : "");
  });
}

std::string examples_footer(const std::vector<std::string>& examples) {
  return fmt::format("Examples:\n  {}", fmt::join(examples, "\n  "));
}

int parse_and_run(const std::vector<Command>& commands, const std::function<std::string()>& version,
                  int argc, char** argv) {
  CLI::App app("Times GPU code, and proves it right in the same run.", "gpugauge");
  app.set_version_flag("--version", version);
  app.allow_extras();
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  std::vector<std::string> first_examples;
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    parser->footer(examples_footer(command.examples));
    first_examples.push_back(command.examples.front());
    Flags flags(*parser);
    actions[parser] = command.declare(flags);
  }
  app.footer(examples_footer(first_examples));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  reject_extras(app);
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return exit_unable;
  }
  const CLI::App* chosen = app.get_subcommands().front();
  reject_extras(*chosen);
  return actions.at(chosen)();
}

}  // namespace

void Flags::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
}

void Flags::option(const std::string& name, const std::string& value_name, std::string& target,
                   const std::string& help) {
  only_once(app_->add_option(name, target, help))->type_name(value_name)->capture_default_str();
}

void Flags::option(const std::string& name, const std::string& value_name,
                   std::optional<std::string>& target, const std::string& help) {
  only_once(app_->add_option_function<std::string>(
                name, [&target](const std::string& value) { target = value; }, help))
      ->type_name(value_name);
}

void Flags::option(const std::string& name, const std::string& value_name,
                   std::vector<std::string>& target, const std::string& help) {
  // A repeatable flag takes one value each time, so that it cannot swallow a positional argument.
  app_->add_option(name, target, help)
      ->type_name(value_name)
      ->allow_extra_args(!name.starts_with('-'));
}

void Flags::choice(const std::string& name, const std::vector<std::string>& choices,
                   std::string& target, const std::string& help) {
  only_once(app_->add_option(name, target, help))
      ->type_name(fmt::format("{}", fmt::join(choices, "|")))
      ->capture_default_str()
      ->check([choices](const std::string& value) {
        return contains(choices, value) ? std::string() : unknown_name("value", value, choices);
      });
}

void Flags::require(const std::string& name) { app_->get_option(name)->required(); }

void tell(const std::string& message) { std::fputs((printable(message) + "\n").c_str(), stderr); }

int run_command_line(const std::vector<Command>& commands,
                     const std::function<std::string()>& version, int argc, char** argv) {
  try {
    const int status = parse_and_run(commands, version, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw BadInput("cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    tell(std::string("gpugauge: ") + error.what());
    return exit_unable;
  }
}

}  // namespace gpugauge
