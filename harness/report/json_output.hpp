#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "report/report.hpp"

namespace gpugauge {

using Json = nlohmann::ordered_json;

/// Strict JSON: a number that is not finite becomes null, and a byte that is not UTF-8 becomes
/// U+FFFD. It is one line unless `indent` is given.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json number_or_null(const std::optional<double>& value) {
  return value ? Json(*value) : Json();
}

inline Json value_json(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

inline Json params_json(const Params& params) {
  Json json = Json::object();
  for (const auto& [name, value] : params) json[name] = value_json(value);
  return json;
}

template <class Items, class Convert>
Json json_list(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

/// As a report has them.
Json json_of(const Case& each);
Json json_of(const Accuracy& accuracy);
Json json_of(const Work& work);
Json json_of(const Warning& warning);
Json json_of(const DeviceRecord& device);
Json json_of(const Settings& settings);

/// A report's layout: all but `results` indented, then a line a result.
std::string report_text(const Json& head, std::span<const std::string> result_lines);

}  // namespace gpugauge
