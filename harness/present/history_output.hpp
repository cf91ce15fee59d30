#pragma once

#include <string>

#include "compare/history.hpp"
#include "present/document.hpp"

namespace gpugauge {

/// A count of the changes, then one row each.
void write_history(Document& document, const History& history);

std::string history_json(const History& history);

/// What page/history.js draws from, as JSON.
std::string history_page_data(const History& history);

}  // namespace gpugauge
