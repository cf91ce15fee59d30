#include "compare/columns.hpp"
#include "present/answer.hpp"
#include "present/explanation.hpp"
#include "present/findings_json.hpp"
#include "present/page.hpp"
#include "report/figures.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"

namespace gpugauge {
namespace {

/// A result as the report has it, with the figures that follow from it in place of its samples.
Json case_json(const Report& report, const Result& result) {
  Json json = Json::parse(result_json(result));
  json.erase("artifacts");
  if (time_of(result)) {
    json["time"]["rounds"] = json["time"]["rounds"].size();
  } else {
    json.erase("time");
  }
  if (result.accuracy) json["accuracy"].erase("outputs");
  if (!result.kernels.empty()) json["kernels"] = kernel_lines(result);
  json["bound"] = bound_text(report, result);
  json["problem"] = problem_of(result);
  json["ranked"] = ranked_time_of(result).has_value();
  json["failed"] = is_failure(result.status);
  json["work_type"] = ceiling_type(report, result);
  json["bytes_per_s"] = number_or_null(bytes_per_s(result));
  json["ceiling_share"] = number_or_null(ceiling_share(report, result));
  return json;
}

Json summary_json(const Report& report, const ColumnName& name) {
  Json json = Json::parse(report_json(report, {}));
  json["name"] = name.full;
  json["tag"] = name.brief;
  json["source"] = std::filesystem::path(report.source).filename().string();
  json["results"] =
      json_list(report.results, [&](const Result& result) { return case_json(report, result); });
  return json;
}

/// Reports with no case in common, as from two vendors' cards, still have problems in common.
Json compared_json(const Report& base, const Report& next) {
  Comparison comparison = compare_reports(base, next, {});
  if (!comparison.overall) {
    Comparison best = compare_reports(base, next, {.best = true});
    if (best.overall) comparison = std::move(best);
  }
  Json json = comparison_json(comparison);
  json["best"] = comparison.options.best;
  json["gpus_only"] = comparison.gpus_only;
  json["threshold"] = comparison.options.threshold;
  json["confidence"] = confidence;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    json["rows"][i]["problem"] = problem_of(comparison.rows[i].either());
  }
  return json;
}

}  // namespace

std::string page_data(const std::vector<Report>& reports, const std::vector<Picture>& pictures) {
  const auto picture_json = [](const Picture& picture) -> Json {
    const Result& result = *picture.result;
    return {{"problem", problem_of(result)},
            {"impl", result.impl},
            {"device", result.device},
            {"status", name_of(result.status)},
            {"url", picture.url}};
  };
  const auto against_first = [&](const Report& next) { return compared_json(reports[0], next); };
  const std::vector<ColumnName> names = name_columns(reports);
  Json summaries = Json::array();
  for (std::size_t i = 0; i < reports.size(); ++i) {
    summaries.push_back(summary_json(reports[i], names[i]));
  }
  return json_text({{"answer", answer_json(rank_cards(reports, CompareOptions().threshold))},
                    {"reports", std::move(summaries)},
                    {"comparisons", json_list(std::span(reports).subspan(1), against_first)},
                    {"pictures", json_list(pictures, picture_json)}});
}

}  // namespace gpugauge
