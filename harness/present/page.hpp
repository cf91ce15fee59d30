#pragma once

#include <string>
#include <vector>

#include "compare/history.hpp"
#include "present/pictures.hpp"

namespace gpugauge {

/// What the page's scripts draw from, as JSON. Every figure and verdict is worked out here.
std::string page_data(const std::vector<Report>& reports, const std::vector<Picture>& pictures);

/// One HTML file that needs no other, and no network. The first report is the others' base.
std::string report_page(const std::vector<Report>& reports, const std::vector<Picture>& pictures);

/// The same kind of file, for a history.
std::string history_page(const History& history);

}  // namespace gpugauge
