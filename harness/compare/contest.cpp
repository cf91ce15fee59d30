#include "compare/contest.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// The results of one problem on one device, by implementation.
using Field = std::map<std::string, const Result*>;

/// For each device, the problems that `impl` has a result for, in the report's order.
std::map<std::string, std::vector<Field>> fields_with(const Report& report, const std::string& impl,
                                                      const NameFilter& filter) {
  std::map<std::string, std::vector<Field>> fields;
  for (const ProblemResults& problem : by_problem(report)) {
    std::map<std::string, Field> by_device;
    for (const Result* result : problem.results) {
      if (filter(result->name)) by_device[result->device][result->impl] = result;
    }
    for (const Result* own : problem.results) {
      if (own->impl != impl || !by_device.contains(own->device)) continue;
      fields[own->device].emplace_back(by_device.at(own->device))[impl] = own;
    }
  }
  return fields;
}

std::vector<Record> rivals_in(const std::vector<Field>& fields, const std::string& impl) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    for (const auto& [name, result] : field) names.insert(name);
  }
  names.erase(impl);
  std::vector<Record> rivals;
  rivals.reserve(names.size());
  for (const std::string& name : names) rivals.push_back({.rival = name});
  return rivals;
}

void add_row(Contest& contest, const Report& report, const Field& field, const Result& own,
             double threshold) {
  ContestRow row{.own = &own};
  for (Record& record : contest.rivals) {
    const Result* rival = field.contains(record.rival) ? field.at(record.rival) : nullptr;
    row.rivals.push_back(rival);
    const ComparedCase pair =
        compare_case({.base = rival, .next = &own}, report, report, threshold);
    if (!pair.interval || has_impossible_time(own) || has_impossible_time(*rival)) continue;
    record.pairs.push_back(pair);
    if (!row.against_fastest || pair.base_s < row.against_fastest->base_s) {
      row.against_fastest = pair;
    }
  }
  if (row.against_fastest) contest.fastest.pairs.push_back(*row.against_fastest);
  contest.rows.push_back(std::move(row));
}

}  // namespace

double speed_up(const ComparedCase& pair) { return 1 / pair.interval.value().ratio; }

std::vector<Contest> hold_contests(const Report& report, const std::string& impl,
                                   const NameFilter& filter, double threshold) {
  std::vector<std::string> known;
  known.reserve(report.results.size());
  for (const Result& result : report.results) known.push_back(result.impl);
  if (!contains(known, impl)) {
    throw BadInput(report.source + ": " + unknown_name("implementation", impl, std::move(known)));
  }

  std::vector<Contest> contests;
  for (const auto& [device, fields] : fields_with(report, impl, filter)) {
    Contest contest{.device = device, .rivals = rivals_in(fields, impl)};
    for (const Field& field : fields) add_row(contest, report, field, *field.at(impl), threshold);
    if (!contest.fastest.pairs.empty()) contests.push_back(std::move(contest));
  }
  if (contests.empty()) {
    throw BadInput(
        fmt::format("nothing to compare: in {}, no device has a time for {} and for a peer on one "
                    "selected problem. A time that is flagged as impossible does not count",
                    report.source, impl));
  }
  return contests;
}

}  // namespace gpugauge
