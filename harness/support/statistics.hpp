#pragma once

#include <vector>

/// Of lists that are not empty.
namespace gpugauge {

double median(std::vector<double> values);
double mean(const std::vector<double>& values);
double geometric_mean(std::vector<double> values);

/// The sample's, so it needs two values.
double standard_deviation(const std::vector<double>& values);

/// The standard deviation that the median absolute deviation implies, which outliers do not move.
double robust_deviation(std::vector<double> values);

}  // namespace gpugauge
