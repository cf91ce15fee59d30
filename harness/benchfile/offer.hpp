#pragma once

#include "benchfile/python.hpp"
#include "catalog/modules.hpp"

/// What a bench file declares, as the harness's own workloads and implementations.
namespace gpugauge {

/// `offer` is what `python::run_bench_file` returned, in this process or another.
BenchFile bench_file_from(const std::string& offer);

std::unique_ptr<Problem> make_bench_problem(std::uint64_t workload, const ProblemSpec& spec);

/// `workload` is null if it is not known.
Implementation bench_implementation(const JsonNode& declared, const std::string& backend,
                                    const Workload* workload, const Registry& plugins,
                                    const Catalog& catalog);

/// Throws unless the launch's arguments, as Python describes them, suit the kernel's parameters.
void require_matching_arguments(std::vector<std::string> parameter_types,
                                const std::vector<JsonNode>& arguments, Buffers buffers);

}  // namespace gpugauge
