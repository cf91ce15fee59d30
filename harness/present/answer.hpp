#pragma once

#include <nlohmann/json_fwd.hpp>

#include "compare/standings.hpp"
#include "present/document.hpp"

/// "Which GPU, and why?" in a few sentences and one chart. `diff` and the page open with it.
namespace gpugauge {

/// Writes nothing where no two cards have a problem in common.
void write_answer(Document& document, const Standings& standings);

/// The same words and figures, or null.
nlohmann::ordered_json answer_json(const Standings& standings);

}  // namespace gpugauge
