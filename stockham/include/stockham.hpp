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

/// `power` is 10·log10 |X|² of the `r2c` bins, with |X|² held at or above the smallest normal
/// number.
enum class Kind { r2c, c2r, c2c, c2c_inverse, power };

enum class Type { f32, f64 };

struct Transform {
  /// Slowest axis first.
  std::vector<std::size_t> shape{};
  std::size_t batch = 1;
  Kind kind = Kind::c2c;
  Type type = Type::f32;
};

/// The buffers of one run: addresses for CUDA, `cl_mem` for OpenCL.
template <class Input, class Output>
struct Buffers {
  Input input = nullptr;
  Output output = nullptr;
  /// At least `Plan::scratch_bytes()`.
  Output scratch = nullptr;
};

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
  /// The launches and their radices, for people to read.
  [[nodiscard]] const std::string& description() const { return description_; }

 protected:
  std::size_t scratch_bytes_ = 0;
  std::string description_;
};

class CudaPlan : public Plan {
 public:
  /// Plans for the thread's current device.
  explicit CudaPlan(const Transform& transform);
  /// Enqueues the transform, and neither waits nor allocates.
  void run(CUstream_st* stream, const Buffers<const void*, void*>& buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class OpenclPlan : public Plan {
 public:
  /// Plans for the queue's device and context.
  OpenclPlan(_cl_command_queue* queue, const Transform& transform);
  /// Enqueues the transform on any in-order queue of that device and context.
  void run(_cl_command_queue* queue, const Buffers<_cl_mem*, _cl_mem*>& buffers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stockham
