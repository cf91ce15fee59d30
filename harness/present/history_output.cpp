#include "present/history_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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
const char* kind_of(const TrackChange& change) {
  return std::array{"step", "drift", "latest"}.at(static_cast<std::size_t>(change.kind));
}

std::string status_text(const Observation& outcome) {
  return std::string(name_of(static_cast<Status>(outcome.value)));
}

Text history_verdict(const History& history) {
  const auto worse = static_cast<std::size_t>(std::ranges::count_if(
      history.changes, [](const TrackChange& change) { return change.ratio() > 1; }));
  const std::string scope = fmt::format(
      "of about {:g}% or more in {} over {}", history.threshold * 100,
      counted(history.tracks.size(), "case"), counted(history.moments.size(), "report"));
  if (!history.breakages.empty()) {
    return {fmt::format("The newest report has {}, with {} {}.",
                        counted(history.breakages.size(), "broken case"),
                        counted(history.changes.size(), "other change"), scope),
            Tone::bad};
  }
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

Json end_json(const History& history, const Observation& reading, Json value) {
  const Moment& moment = history.moments[reading.moment];
  return {{"label", moment.label},
          {"commit", moment.revision ? Json(moment.revision->commit) : Json()},
          {"date", moment.date},
          {"file", moment.file},
          {"value", std::move(value)}};
}

Json change_json(const Track& track, const char* metric, const char* kind, Json ratio, Json from,
                 Json to) {
  return {{"case", track.name},      {"device", track.device}, {"cache", name_of(track.cache)},
          {"metric", metric},        {"kind", kind},           {"ratio", std::move(ratio)},
          {"from", std::move(from)}, {"to", std::move(to)}};
}

Json reading_json(const Observation& reading) { return {reading.moment, reading.value}; }

}  // namespace

void write_history(Document& document, const History& history) {
  document.paragraph(history_verdict(history));
  if (history.changes.empty() && history.breakages.empty()) return;
  Section section;
  for (const auto& [position, from, to] : history.breakages) {
    section.rows.push_back({{{history.tracks[position].name},
                             {track_device(history.tracks[position])},
                             {"broken", Tone::bad},
                             {status_text(from)},
                             {status_text(to)},
                             {""},
                             {moment_name(history.moments[from.moment])},
                             {moment_name(history.moments[to.moment])}}});
  }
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
  Json changes = Json::array();
  for (const auto& [position, from, to] : history.breakages) {
    changes.push_back(change_json(history.tracks[position], "status", "broken", Json(),
                                  end_json(history, from, status_text(from)),
                                  end_json(history, to, status_text(to))));
  }
  for (const TrackChange& it : history.changes) {
    changes.push_back(change_json(history.tracks[it.track], metric_of(it), kind_of(it), it.ratio(),
                                  end_json(history, it.from, it.from.value),
                                  end_json(history, it.to, it.to.value)));
  }
  const Json json = {{"format", "gpugauge-history"},
                     {"version", 1},
                     {"threshold", history.threshold},
                     {"reports", history.moments.size()},
                     {"changes", changes}};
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
  const auto as_broken = [](const Breakage& it) -> Json {
    return {{"track", it.track}, {"status", status_text(it.to)}, {"since", it.to.moment}};
  };
  // The scripts that all pages share look for reports.
  return json_text({{"reports", Json::array()},
                    {"verdict", history_verdict(history).text},
                    {"moments", json_list(history.moments, as_moment)},
                    {"broken", json_list(history.breakages, as_broken)},
                    {"tracks", json_list(history.tracks, as_track)},
                    {"changes", json_list(history.changes, as_change)}});
}

}  // namespace gpugauge
