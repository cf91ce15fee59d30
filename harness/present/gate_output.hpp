#pragma once

#include <string>

#include "compare/gate.hpp"
#include "present/document.hpp"

namespace gpugauge {

/// One line a finding, then the notes and the verdict.
void write_gate(Document& document, const Report& report, const GateOutcome& outcome);

/// The verdict, then the worst findings. It fits one screen, however many there are.
void write_gate_summary(Document& document, const Report& report, const GateOutcome& outcome);

std::string gate_json(const GateOutcome& outcome);

/// JUnit's XML: a test for each case, and one for each finding that has no case in the report.
std::string junit_xml(const Report& report, const GateOutcome& outcome);

}  // namespace gpugauge
