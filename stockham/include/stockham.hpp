#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// The handles of CUDA and OpenCL, so that a user of one needs no header of the other.
struct CUstream_st;
struct _cl_command_queue;
struct _cl_mem;

#define STOCKHAM_EXPORT __attribute__((visibility("default")))

/// Fourier transforms of any length on CUDA and OpenCL, in FFTW's layout, sign and scaling.
namespace stockham {

enum class Kind {
  r2c,
  c2r,
  c2c,
  c2c_inverse,
  /// 10·log10 |X|² of the `r2c` bins, with |X|² held at or above the smallest normal number.
  power,
  /// Circular convolution, normalised. `Buffers::filter` is the filter's spectrum, as `r2c` or
  /// `c2c` gives it. `input_shape` and `output_shape` make it linear or causal.
  convolve_real,
  convolve_complex,
  /// The `power` of windowed frames of `shape.back()` samples. The input is (batch, samples), and
  /// the output (batch, frames, bins) in the type of the arithmetic.
  spectrogram,
};

/// How the data is stored. All but `f64` are computed in `f32`. Only a spectrogram's samples can be
/// `i16`, and are divided by 32,768.
enum class Type { f32, f64, f16, bf16, i16 };

/// `hann` is periodic, and of one point it is 1.
enum class Window { none, hann };

struct Transform {
  /// Slowest axis first.
  std::vector<std::size_t> shape{};
  std::size_t batch = 1;
  Kind kind = Kind::c2c;
  Type type = Type::f32;
  /// The output replaces the input. Otherwise the input is kept, also by `c2r`.
  bool in_place = false;
  /// The batch's stride and then each axis's, in the array's own numbers, real or complex. Empty
  /// means dense; but in place, `r2c` and `c2r` pad real rows to 2·(n/2 + 1), as FFTW does.
  std::vector<std::size_t> input_strides{};
  std::vector<std::size_t> output_strides{};
  /// For a spectrogram, which has (samples - n) / hop + 1 frames.
  std::size_t samples = 0;
  std::size_t hop = 0;
  Window window = Window::none;

  /// The axes of `shape` that are transformed; the others are further batches. A real transform
  /// halves the last that is named. Empty means all, in order.
  std::vector<std::size_t> axes{};
  /// Multiplies the result, or the bins whose decibels are the result.
  double scale = 1;
  /// The arrays' own extents, one for each axis of `shape`. Along a transformed axis, the input is
  /// padded with zeros or cropped to what the transform reads, and the output is the beginning of
  /// the result. Empty means neither.
  std::vector<std::size_t> input_shape{};
  std::vector<std::size_t> output_shape{};
  /// Those of a convolution's filter, like the input's. Where a stride is 0, a batch shares one
  /// filter. Empty means one dense filter for all.
  std::vector<std::size_t> filter_strides{};
  /// Where they differ from `type`. `f64` mixes with no other.
  std::optional<Type> output_type{};
  std::optional<Type> filter_type{};
  /// For `c2c` and `c2c_inverse`: the input holds no imaginary parts.
  bool has_real_input = false;
  /// Real arrays may begin at any of their numbers, and not only at every second. It is slower.
  bool is_unaligned = false;
};

struct Options {
  /// Whether each run brings `Buffers::scratch`. Otherwise the plan has scratch space of its own,
  /// and runs that use it take turns on the device, whatever their streams or queues.
  bool caller_gives_scratch = false;
  /// Below `Plan::alternatives()`. 0 is the fastest by estimate; timing the others may find better.
  std::size_t alternative = 0;
};

/// The buffers of one run: addresses for CUDA, `cl_mem` for OpenCL. Each array must begin at a
/// multiple of a complex number's size.
template <class Input, class Output>
struct Buffers {
  Input input = nullptr;
  Output output = nullptr;
  Input filter = nullptr;
  /// At least `Plan::scratch_bytes()`.
  Output scratch = nullptr;
  /// Where in its buffer each array begins.
  std::size_t input_offset_bytes = 0;
  std::size_t output_offset_bytes = 0;
  std::size_t filter_offset_bytes = 0;
  std::size_t scratch_offset_bytes = 0;
};
using CudaBuffers = Buffers<const void*, void*>;
using OpenclBuffers = Buffers<_cl_mem*, _cl_mem*>;

/// A driver or a compiler failed. Mistakes of the caller's are `std::invalid_argument`.
class STOCKHAM_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The transform is valid, but beyond this library or this device.
class STOCKHAM_EXPORT Unsupported : public Error {
 public:
  using Error::Error;
};

class STOCKHAM_EXPORT OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A transform's compiled kernels and their tables. Copies share them, and any number of threads
/// may run it at once.
class Plan {
 public:
  [[nodiscard]] std::size_t scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] std::size_t alternatives() const { return alternatives_; }
  /// The launches and their radices, for people to read.
  [[nodiscard]] const std::string& description() const { return description_; }

 protected:
  std::size_t scratch_bytes_ = 0;
  std::size_t alternatives_ = 1;
  std::string description_;
};

class CudaPlan : public Plan {
 public:
  /// Plans for the thread's current device and context, in which it then runs from any thread.
  STOCKHAM_EXPORT explicit CudaPlan(const Transform& transform, const Options& options = {});
  /// Enqueues the transform, and neither waits nor allocates, so a graph can capture it. The
  /// plan must outlive such a graph.
  STOCKHAM_EXPORT void run(CUstream_st* stream, CudaBuffers buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class OpenclPlan : public Plan {
 public:
  /// Plans for the queue's device and context.
  STOCKHAM_EXPORT OpenclPlan(_cl_command_queue* queue, const Transform& transform,
                             const Options& options = {});
  /// Enqueues the transform on any in-order queue of that device and context.
  STOCKHAM_EXPORT void run(_cl_command_queue* queue, OpenclBuffers buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stockham
