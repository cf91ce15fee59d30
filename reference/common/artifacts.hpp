#pragma once

#include <functional>
#include <string>

#include "gpugauge/problem.hpp"

/// Each function writes a file and returns its path.
namespace gpugauge::reference {

std::string write_lines(const std::string& path, std::size_t count,
                        const std::function<std::string(std::size_t)>& line_at);

std::string write_raw(const std::string& path, ConstBytes bytes);

/// A square RGBA picture, its first row at the top.
std::string write_png(const std::string& path, std::uint32_t size, ConstBytes pixels);

}  // namespace gpugauge::reference
