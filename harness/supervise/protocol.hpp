#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/measurer.hpp"

/// What the supervisor and a worker say to each other: one request, then one reply, each a text.
namespace gpugauge {

/// The reply is a survey's JSON.
std::string survey_request(const std::string& backend);

std::string ceilings_request(const DeviceRecord& device);
Ceilings parse_ceilings_reply(std::string_view reply);

/// The reply to each of these is a result's JSON.
std::string load_request(const Result& blank);
std::string run_request(const Result& blank, const Procedure& procedure);

/// The worker's side. Throws where a survey or the ceilings fail.
std::string answer(const Catalog& catalog, Measurer& measurer, std::string_view request);

/// A worker's command line, after the program's name and `worker_command`.
inline constexpr std::string_view worker_command = "--worker";
std::vector<std::string> worker_arguments(const MeasureOptions& options);
MeasureOptions parse_worker_arguments(const std::vector<std::string>& arguments);

}  // namespace gpugauge
