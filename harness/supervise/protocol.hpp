#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/measurer.hpp"

/// What the supervisor and a worker say to each other: one request, then one reply, each in JSON.
namespace gpugauge {

/// The reply is a survey.
std::string survey_request(const std::string& backend);
/// The reply is a survey with this one device, and its ceilings.
std::string ceilings_request(const DeviceRecord& device);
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

/// A worker's command line, after the program's name and `worker_command`. Paths go this way, since
/// they may hold bytes that JSON cannot.
inline constexpr std::string_view worker_command = "--worker";
std::vector<std::string> worker_arguments(const MeasureOptions& options);
MeasureOptions parse_worker_arguments(const std::vector<std::string>& arguments);

}  // namespace gpugauge
