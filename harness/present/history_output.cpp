#include "present/history_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "present/readable.hpp"
#include "report/json_output.hpp"
#include "report/revision.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// The reports of a history usually share one label.
std::string moment_name(const Moment& moment) {
  return moment.revision ? revision_text(moment.revision)
                         : std::filesystem::path(moment.file).filename().string();
}

std::string track_device(const Track& track) {
  return track.device + (track.cache == Cache::warm ? ", warm cache" : "");
}

const char* metric_of(const TrackChange& change) { return change.is_time ? "time" : "error"; }
const char* kind_of(const TrackChange& change) { return change.is_step ? "step" : "drift"; }

Text history_verdict(const History& history) {
  const auto worse = static_cast<std::size_t>(std::ranges::count_if(
      history.changes, [](const TrackChange& change) { return change.ratio() > 1; }));
  const std::string scope = fmt::format(
      "of about {:g}% or more in {} over {}", history.threshold * 100,
      counted(history.tracks.size(), "case"), counted(history.moments.size(), "report"));
  if (history.moments.size() < 4) {
    return {"Telling a change from a spike takes four reports or more; `diff` compares two.",
            Tone::doubt};
  }
  if (history.changes.empty()) return {fmt::format("No change {}.", scope), Tone::good};
  return {fmt::format("{} {}: {} for the worse, {} for the better.",
                      counted(history.changes.size(), "change"), scope, worse,
                      history.changes.size() - worse),
          worse != 0 ? Tone::bad : Tone::good};
}

Json change_json(const History& history, const TrackChange& change) {
  const auto end = [&](const Observation& reading) -> Json {
    const Moment& moment = history.moments[reading.moment];
    return {{"label", moment.label},
            {"commit", moment.revision ? Json(moment.revision->commit) : Json()},
            {"date", moment.date},
            {"file", moment.file},
            {"value", reading.value}};
  };
  const Track& track = history.tracks[change.track];
  return {{"case", track.name},          {"device", track.device},  {"cache", name_of(track.cache)},
          {"metric", metric_of(change)}, {"kind", kind_of(change)}, {"ratio", change.ratio()},
          {"from", end(change.from)},    {"to", end(change.to)}};
}

Json reading_json(const Observation& reading) { return {reading.moment, reading.value}; }

}  // namespace

void write_history(Document& document, const History& history) {
  document.paragraph(history_verdict(history));
  if (history.changes.empty()) return;
  Section section;
  for (const TrackChange& change : history.changes) {
    const Track& track = history.tracks[change.track];
    const auto value_text = change.is_time ? duration_text : error_text;
    section.rows.push_back(
        {{{track.name},
          {track_device(track)},
          {fmt::format("{} in {}", kind_of(change), metric_of(change))},
          {value_text(change.from.value)},
          {value_text(change.to.value)},
          {ratio_text(change.ratio()), change.ratio() > 1 ? Tone::bad : Tone::good},
          {moment_name(history.moments[change.from.moment])},
          {moment_name(history.moments[change.to.moment])}}});
  }
  document.table({{{"case"},
                   {"device"},
                   {"change"},
                   {"before", true},
                   {"after", true},
                   {"ratio", true},
                   {"from"},
                   {"to"}},
                  {section}});
}

std::string history_json(const History& history) {
  const auto as_change = [&](const TrackChange& change) { return change_json(history, change); };
  const Json json = {{"format", "gpugauge-history"},
                     {"version", 1},
                     {"threshold", history.threshold},
                     {"reports", history.moments.size()},
                     {"changes", json_list(history.changes, as_change)}};
  return json_text(json, 2) + "\n";
}

std::string history_page_data(const History& history) {
  const auto as_moment = [](const Moment& moment) -> Json {
    return {{"name", moment_name(moment)}, {"label", moment.label}, {"date", moment.date}};
  };
  const auto as_track = [](const Track& track) -> Json {
    return {{"case", track.name},
            {"device", track_device(track)},
            {"time", json_list(track.times_s, reading_json)},
            {"error", json_list(track.errors, reading_json)}};
  };
  const auto as_change = [](const TrackChange& change) -> Json {
    return {{"track", change.track},
            {"metric", metric_of(change)},
            {"kind", kind_of(change)},
            {"ratio", change.ratio()},
            {"from", reading_json(change.from)},
            {"to", reading_json(change.to)}};
  };
  // The scripts that all pages share look for reports.
  return json_text({{"reports", Json::array()},
                    {"verdict", history_verdict(history).text},
                    {"moments", json_list(history.moments, as_moment)},
                    {"tracks", json_list(history.tracks, as_track)},
                    {"changes", json_list(history.changes, as_change)}});
}

}  // namespace gpugauge
