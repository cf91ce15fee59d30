#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// The handles of CUDA and OpenCL, so that a user of one needs no header of the other.
struct CUstream_st;
struct _cl_command_queue;
struct _cl_mem;

/// Fourier transforms of any length on CUDA and OpenCL, in FFTW's layout, sign and scaling.
namespace stockham {

enum class Kind {
  r2c,
  c2r,
  c2c,
  c2c_inverse,
  /// 10·log10 |X|² of the `r2c` bins, with |X|² held at or above the smallest normal number.
  power,
  /// Circular convolution with one filter, normalised. `Buffers::filter` is the filter's spectrum,
  /// dense, as `r2c` or `c2c` gives it.
  convolve_real,
  convolve_complex,
  /// The `power` of windowed frames of `shape[0]` samples. The input is (batch, samples), and the
  /// output (batch, frames, bins) in the type of the arithmetic.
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
};

struct Options {
  /// Whether each run brings `Buffers::scratch`. Otherwise the plan has scratch space of its own,
  /// and its runs must not overlap in time.
  bool caller_gives_scratch = false;
  /// Below `Plan::alternatives()`. 0 is the fastest by estimate; timing the others may find better.
  std::size_t alternative = 0;
};

/// The buffers of one run: addresses aligned to a complex number for CUDA, `cl_mem` for OpenCL.
template <class Input, class Output>
struct Buffers {
  Input input = nullptr;
  Output output = nullptr;
  Input filter = nullptr;
  /// At least `Plan::scratch_bytes()`.
  Output scratch = nullptr;
};
using CudaBuffers = Buffers<const void*, void*>;
using OpenclBuffers = Buffers<_cl_mem*, _cl_mem*>;

/// A driver or a compiler failed. Mistakes of the caller's are `std::invalid_argument`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The transform is valid, but beyond this library or this device.
class Unsupported : public Error {
 public:
  using Error::Error;
};

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A transform's compiled kernels and their tables. Copies share them.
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
  /// Plans for the thread's current device.
  explicit CudaPlan(const Transform& transform, const Options& options = {});
  /// Enqueues the transform, and neither waits nor allocates, so a graph can capture it. The
  /// plan must outlive the work.
  void run(CUstream_st* stream, CudaBuffers buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class OpenclPlan : public Plan {
 public:
  /// Plans for the queue's device and context.
  OpenclPlan(_cl_command_queue* queue, const Transform& transform, const Options& options = {});
  /// Enqueues the transform on any in-order queue of that device and context.
  void run(_cl_command_queue* queue, OpenclBuffers buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stockham
