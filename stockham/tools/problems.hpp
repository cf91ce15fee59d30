#pragma once

#include <iterator>
#include <map>
#include <sstream>
#include <stockham.hpp>

namespace stockham {

/// A line is a kind, a type, a batch and a shape: "r2c f32 4 96 96". A negative batch is the
/// fastest axis, and a spectrogram's shape is its frame, hop and samples.
inline Transform parse_problem(const std::string& line) {
  const std::map<std::string, Kind> kinds{{"r2c", Kind::r2c},
                                          {"c2r", Kind::c2r},
                                          {"c2c", Kind::c2c},
                                          {"power", Kind::power},
                                          {"spectrogram", Kind::spectrogram},
                                          {"convolve_real", Kind::convolve_real},
                                          {"convolve_complex", Kind::convolve_complex}};
  const std::map<std::string, Type> types{{"f32", Type::f32},
                                          {"f64", Type::f64},
                                          {"f16", Type::f16},
                                          {"bf16", Type::bf16},
                                          {"i16", Type::i16}};
  std::istringstream words(line);
  std::string kind;
  std::string type;
  long batch = 0;
  words >> kind >> type >> batch;
  const std::vector<std::size_t> shape{std::istream_iterator<std::size_t>(words), {}};
  if (!kinds.contains(kind) || !types.contains(type) || !words.eof() ||
      (kind == "spectrogram" && shape.size() != 3)) {
    throw std::invalid_argument('"' + line + R"(" is not a problem such as "r2c f32 4 96 96")");
  }
  Transform transform{shape, static_cast<std::size_t>(std::abs(batch)), kinds.at(kind),
                      types.at(type)};
  if (batch < 0) transform.input_strides = transform.output_strides = {1, transform.batch};
  if (transform.kind == Kind::spectrogram) {
    transform.shape = {shape[0]};
    transform.hop = shape[1];
    transform.samples = shape[2];
    transform.window = Window::hann;
  }
  return transform;
}

}  // namespace stockham
