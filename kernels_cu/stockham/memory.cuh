// How a stage reads and writes device memory. backends/fft_plan/stage.hpp defines the terms.
#pragma once

#include "caching.cuh"

enum class Source {
  complex,
  real,
  half_spectrum,
  packed_spectrum,
  packed_columns,
  row_pair,
  spectrum_pair
};
enum class Sink { complex, real, half_spectrum, packed_spectrum, row_pair, spectrum_pair };

struct Line {
  Index row, part, offset, column;
  // A line past the end reads the last row again and writes nothing; a missing partner likewise.
  bool exists, has_partner;
};

template <class S>
struct Memory {
  const Complex* in;
  Complex* out;
  const Complex* tables;
  Index rows;
  Unsigned tile;

  INLINE Complex table(Index at) const { return load<S::table_reading>(tables + at); }

  INLINE Line line_of(int line_in_tile) const {
    const Unsigned number = tile * S::tile_lines + line_in_tile;
    const Index row = number / (S::columns * S::rest * S::active_parts) * (S::pairs_rows ? 2 : 1);
    // The grid ends with the last line where that ends a tile.
    const bool exists = S::columns * S::rest * S::active_parts % S::tile_lines == 0 || row < rows;
    return {exists ? row : rows - 1,
            Index(number / (S::columns * S::rest) % S::active_parts),
            Index(number / S::columns % S::rest),
            Index(number % S::columns),
            exists,
            row + 1 < rows};
  }

  INLINE Complex read_source(Line line, Index j) const {
    const Complex* points = in + line.row * S::in_pitch;
    if constexpr (S::source == Source::real || S::source == Source::row_pair) {
      return {load<S::reading>(reinterpret_cast<const Real*>(in) + line.row * S::in_pitch + j), 0};
    } else if constexpr (S::source == Source::half_spectrum || S::source == Source::spectrum_pair) {
      const bool is_lower = 2 * j < S::real_length;
      const Complex bin = load<S::reading>(points + (is_lower ? j : S::real_length - j));
      return {bin.x, j == 0 ? 0 : is_lower ? bin.y : -bin.y};
    } else if constexpr (S::source == Source::packed_spectrum) {
      Complex bin = load<S::reading>(points + j);
      Complex mirror = conjugate(load<S::reading>(points + (S::real_length / 2 - j)));
      if (j == 0) bin.y = mirror.y = 0;
      return bin + mirror + (bin - mirror) * conjugate(table(S::real_twiddle_table + j));
    } else {
      return load<S::reading>(points + line.column + j * S::columns);
    }
  }

  INLINE Complex read_packed_column(Line line, unsigned point) const {
    const Complex* pairs = in + line.row * S::in_pitch + point / 2;
    const Index mirror_part = line.part == 0 ? 0 : S::parts - line.part;
    const Complex bin = load<S::reading>(pairs + line.part * (S::line_length / 2));
    const Complex mirror = conjugate(load<S::reading>(pairs + mirror_part * (S::line_length / 2)));
    return point % 2 == 0 ? bin + mirror : times_i(mirror - bin);
  }

  INLINE Complex read_point(Line line, int point) const {
    if constexpr (S::source == Source::packed_columns) return read_packed_column(line, point);
    const Index j = (line.part * S::line_length + point) * S::rest + line.offset;
    if ((S::convolves && point >= S::line_length) || (S::pads_input && j >= S::in_points)) {
      return {};
    }
    Complex value = read_source(line, j);
    if (S::conjugates_input) value = conjugate(value);
    return S::weighs_input ? value * table(S::in_weight_table + j) : value;
  }

  INLINE void write_bin(Line line, Index at, Complex bin) const {
    if constexpr (S::writes_decibels) {
      (reinterpret_cast<Real*>(out) + line.row * S::out_pitch)[at] = decibels(bin);
    } else {
      store<S::writing>(out + line.row * S::out_pitch + at, bin);
    }
  }

  INLINE void write_point(Line line, int point, Complex value) const {
    const Index k = (Index(point) * S::parts + line.part) * S::rest + line.offset;
    if (!line.exists || (S::convolves && point >= S::line_length) ||
        (S::cuts_output && k >= S::out_points)) {
      return;
    }
    if (S::weighs_output) value = value * table(S::out_weight_table + k);
    if (S::conjugates_output) value = conjugate(value);
    if constexpr (S::sink == Sink::real || S::sink == Sink::row_pair) {
      Real* reals = reinterpret_cast<Real*>(out) + line.row * S::out_pitch;
      reals[k] = value.x;
      if (S::sink == Sink::row_pair && line.has_partner) reals[S::out_pitch + k] = value.y;
    } else if constexpr (S::sink == Sink::half_spectrum) {
      const bool mirrors_itself = line.part == 0 || 2 * line.part == S::parts;
      if (2 * k <= S::real_length) {
        write_bin(line, k, value);
      } else if (!mirrors_itself) {
        write_bin(line, S::real_length - k, conjugate(value));
      }
    } else {
      write_bin(line, k * S::columns + line.column, value);
    }
  }

  // Makes two bins from result k and its mirror image. `scales` undo the scaling of paired rows.
  INLINE void write_untangled(Line line, int k, Complex result, Complex mirror,
                              Complex scales) const {
    if (!line.exists) return;
    const Complex sum = result + conjugate(mirror);
    const Complex difference = result - conjugate(mirror);
    if constexpr (S::sink == Sink::spectrum_pair) {
      write_bin(line, k, sum * (scales.x / 2));
      if (line.has_partner) {
        write_bin(line, S::out_pitch + k, times_i(difference) * (scales.y / -2));
      }
    } else {
      const Complex odd = difference * table(S::real_twiddle_table + k);
      write_bin(line, k, multiply_add(sum, 0.5, odd));
      if (2 * k != S::line_length) {
        write_bin(line, S::line_length - k, conjugate(multiply_add(sum, 0.5, odd * Real(-1))));
      }
    }
  }
};
