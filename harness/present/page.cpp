#include "present/page.hpp"

#include "embedded/answer_js.hpp"
#include "embedded/charts_js.hpp"
#include "embedded/common_js.hpp"
#include "embedded/history_js.hpp"
#include "embedded/main_js.hpp"
#include "embedded/page_css.hpp"
#include "embedded/page_html.hpp"
#include "embedded/problem_js.hpp"
#include "embedded/ratios_js.hpp"
#include "embedded/results_js.hpp"
#include "embedded/roofline_js.hpp"
#include "embedded/soak_js.hpp"
#include "embedded/sweeps_js.hpp"
#include "embedded/table_js.hpp"
#include "gpugauge/errors.hpp"
#include "present/history_output.hpp"
#ifdef GPUGAUGE_HAVE_CHARTJS
#include "embedded/chart_min_js.hpp"
#endif

namespace gpugauge {
namespace {

std::string_view chart_library() {
#ifdef GPUGAUGE_HAVE_CHARTJS
  return embedded::chart_min_js;
#else
  throw BadInput("the page needs Chart.js: install libjs-chart.js, and build gpugauge again");
#endif
}

/// Inside a script element, only `<` can end the element or open a comment.
std::string without_angle_brackets(const std::string& json) {
  std::string safe;
  for (const char letter : json) {
    safe += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return safe;
}

std::string page_of(const std::string& data, const std::vector<std::string_view>& own_scripts) {
  std::string scripts = R"(<script type="application/json" id="data">)" +
                        without_angle_brackets(data) + "</script>\n";
  std::vector all{chart_library(), embedded::common_js, embedded::charts_js};
  all.insert(all.end(), own_scripts.begin(), own_scripts.end());
  for (const std::string_view script : all) {
    scripts.append("<script>\n").append(script).append("\n</script>\n");
  }
  std::string page(embedded::page_html);
  page.insert(page.find("</body>"), scripts);
  return page.insert(page.find("</style>"), embedded::page_css);
}

}  // namespace

std::string report_page(const std::vector<Report>& reports, const std::vector<Picture>& pictures) {
  using namespace embedded;
  return page_of(page_data(reports, pictures),
                 {answer_js, results_js, roofline_js, soak_js, sweeps_js, problem_js, ratios_js,
                  table_js, main_js});
}

std::string history_page(const History& history) {
  return page_of(history_page_data(history), {embedded::history_js});
}

}  // namespace gpugauge
