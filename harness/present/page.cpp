#include "present/page.hpp"

#include "embedded/answer_js.hpp"
#include "embedded/charts_js.hpp"
#include "embedded/common_js.hpp"
#include "embedded/main_js.hpp"
#include "embedded/page_css.hpp"
#include "embedded/page_html.hpp"
#include "embedded/problem_js.hpp"
#include "embedded/ratios_js.hpp"
#include "embedded/sweeps_js.hpp"
#include "embedded/table_js.hpp"
#include "gpugauge/errors.hpp"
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

}  // namespace

std::string report_page(const std::vector<Report>& reports, const std::vector<Picture>& pictures) {
  using namespace embedded;
  std::string scripts = R"(<script type="application/json" id="data">)" +
                        without_angle_brackets(page_data(reports, pictures)) + "</script>\n";
  for (const std::string_view script : {chart_library(), common_js, charts_js, answer_js, sweeps_js,
                                        problem_js, ratios_js, table_js, main_js}) {
    scripts.append("<script>\n").append(script).append("\n</script>\n");
  }
  std::string page(page_html);
  page.insert(page.find("</body>"), scripts);
  return page.insert(page.find("</style>"), page_css);
}

}  // namespace gpugauge
