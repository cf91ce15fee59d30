#include "fft_plan/plan.hpp"

#include <algorithm>

#include "fft_plan/axis.hpp"

namespace gpugauge::fft {
namespace {

Route complex_route(const Stage& whole, const Limits& limits) {
  Route route = route_in_one_stage(whole, limits);
  // A block may hold a strided line, and yet too few of them to use the memory that it touches.
  if (route.stages.empty() || whole.columns > 1) {
    route.keep_cheaper(route_in_several_stages(whole, limits));
  }
  return route;
}

Stage complex_axis(const Transform& transform, std::size_t rows, std::size_t length,
                   std::size_t columns) {
  const Side side{
      .row_pitch = length * columns, .points = length, .conjugates = transform.is_inverse()};
  return {.is_f64 = transform.is_f64,
          .rows = rows,
          .length = length,
          .columns = columns,
          .in = side,
          .out = side};
}

/// The last axis of a real transform, as a complex one of `length` points.
Stage real_axis(const Transform& transform, std::size_t length, Source source, Sink sink) {
  const std::size_t n = transform.shape.back();
  Stage stage = complex_axis(transform, transform.batch * transform.points() / n, length, 1);
  stage.source = source;
  stage.sink = sink;
  stage.real_length = n;
  (transform.is_inverse() ? stage.in : stage.out).row_pitch = n / 2 + 1;
  return stage;
}

Route route_from_real(const Transform& transform, const Limits& limits) {
  const std::size_t n = transform.shape.back();
  Route route = route_in_one_stage(
      n % 2 == 0 ? real_axis(transform, n / 2, Source::complex, Sink::packed_spectrum)
                 : real_axis(transform, n, Source::row_pair, Sink::spectrum_pair),
      limits);
  if (!route.stages.empty()) return route;
  Stage whole = real_axis(transform, n, Source::real, Sink::complex);
  whole.out.points = n / 2 + 1;
  route = route_by_symmetry(whole, limits);
  route.keep_cheaper(route_in_several_stages(whole, limits));
  return route;
}

Route route_to_real(const Transform& transform, const Limits& limits) {
  const std::size_t n = transform.shape.back();
  if (n % 2 == 0) {
    return complex_route(real_axis(transform, n / 2, Source::packed_spectrum, Sink::complex),
                         limits);
  }
  Route paired =
      route_in_one_stage(real_axis(transform, n, Source::spectrum_pair, Sink::row_pair), limits);
  if (!paired.stages.empty()) return paired;
  return route_in_several_stages(real_axis(transform, n, Source::half_spectrum, Sink::real),
                                 limits);
}

}  // namespace

std::vector<Stage> plan_stages(const Transform& transform, const Limits& limits) {
  const std::vector<std::size_t> extents = transform.spectrum_shape();
  std::vector<Route> routes;
  std::size_t columns = 1;
  for (std::size_t axis = extents.size(); axis-- > 0; columns *= extents[axis]) {
    if (routes.empty() && !transform.is_complex()) {
      routes.push_back(
          (transform.is_inverse() ? route_to_real : route_from_real)(transform, limits));
    } else if (extents[axis] > 1 || (axis == 0 && routes.empty())) {
      const std::size_t rows = transform.batch * transform.bins() / extents[axis] / columns;
      routes.push_back(
          complex_route(complex_axis(transform, rows, extents[axis], columns), limits));
    }
  }
  if (transform.kind == Kind::c2r) std::reverse(routes.begin(), routes.end());

  std::vector<Stage> stages;
  for (const Route& route : routes) {
    if (route.stages.empty()) {
      throw Unsupported("the device's blocks are too small for this length");
    }
    stages.insert(stages.end(), route.stages.begin(), route.stages.end());
  }
  stages.back().writes_decibels = transform.kind == Kind::power;
  return stages;
}

}  // namespace gpugauge::fft
