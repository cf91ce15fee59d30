#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/measurer.hpp"

/// What the supervisor and its processes say to each other: one request, then one reply, each in
/// JSON. A worker may reply with a request for the judge, and then gets the judge's reply.
namespace gpugauge {

/// What all processes of one version of the user's code start with.
struct ProcessOptions {
  std::vector<std::string> plugins{};
  std::string input{};
  /// Empty for none.
  std::string artifact_folder{};
  Settings settings{};
  /// For another version than the working directory's: its folder, its own Python if it has one,
  /// and the NAME=VALUE pairs that differ.
  std::string folder{};
  std::string python{};
  std::vector<std::string> environment{};
};

enum class Duty { worker, judge, fork_server };

/// What a worker will be asked for.
struct Brief {
  Needs needs{};
  /// Of a bench file's functions.
  std::vector<std::string> libraries{};
  /// It judges in its own process.
  bool is_own_judge = false;
};

/// A short --timeout is meant for implementations, not for opening a driver or making a reference.
inline double harness_timeout_s(double timeout_s) { return std::max(timeout_s, 60.0); }

/// A process's first request. The reply is `ready_reply`, once it has loaded what it needs.
std::string start_request(Duty duty, const Brief& brief);
std::pair<Duty, Brief> parse_start_request(std::string_view request);

/// For the judge. The reply is what the plug-in at this position, a bench file, declares.
std::string offer_request(std::size_t position);

/// The reply is a survey.
std::string survey_request(const std::string& backend);
/// The reply is a survey with this one device, and its ceilings.
std::string ceilings_request(const DeviceRecord& device, std::size_t own_processes);
/// The reply is `ready_reply`, or the result of a case that cannot run.
std::string load_request(const Case& each, const Procedure& procedure);
/// The reply is a result or, for a case that takes turns, one of the two `waiting` replies.
std::string run_request(const Case& each, const Procedure& procedure);
/// The reply is `ready_reply`.
std::string precompile_request(const Case& each, const std::vector<Params>& configs);

/// A waiting worker gets one of these two requests, and replies as to `run_request`.
inline constexpr std::string_view sample_request = R"({"sample":true})";
inline constexpr std::string_view stop_request = R"({"sample":false})";
inline constexpr std::string_view waiting_for_more = R"({"waiting":"for more"})";
inline constexpr std::string_view waiting_with_enough = R"({"waiting":"with enough"})";
inline constexpr std::string_view ready_reply = R"({"ready":true})";

/// The worker's side. Throws where a survey or the ceilings fail.
std::string answer(Measurer& measurer, std::string_view request, const WaitForTurn& wait_for_turn);

/// The reply where `answer` threw, and the message in such a reply.
std::string failure_reply(const std::string& message);
std::optional<std::string> failure_in(std::string_view reply);

/// A judge that needs no process of its own.
JudgeClient::Ask judge_in_process(const Catalog& catalog, const ProcessOptions& options);

/// A child's command line, after the program's name. Paths go this way, since they may hold bytes
/// that JSON cannot.
inline constexpr std::string_view child_command = "--worker";
std::vector<std::string> child_arguments(const ProcessOptions& options);

/// A child process's `main`. It takes those arguments.
[[noreturn]] void serve_as_child(const std::vector<std::string>& arguments);

}  // namespace gpugauge
