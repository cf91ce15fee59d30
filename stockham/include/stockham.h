/* Fourier transforms of any length on CUDA and OpenCL, in FFTW's layout, sign and scaling.
 *
 * Any function may be called from any thread. In the structs, a field that is 0 has its default. */

#ifndef STOCKHAM_H
#define STOCKHAM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* cudaStream_t and cl_command_queue point to these, so a user of one needs no header of the other.
 */
struct CUstream_st;
struct _cl_command_queue;

typedef enum stockham_status {
  STOCKHAM_OK,
  /* A mistake of the caller's. */
  STOCKHAM_INVALID_ARGUMENT,
  /* The transform is valid, but beyond this library, this build or this device. */
  STOCKHAM_UNSUPPORTED,
  STOCKHAM_OUT_OF_MEMORY,
  /* A driver or a compiler failed. */
  STOCKHAM_ERROR
} stockham_status;

typedef enum stockham_kind {
  STOCKHAM_C2C,
  STOCKHAM_C2C_INVERSE,
  STOCKHAM_R2C,
  STOCKHAM_C2R,
  /* 10 log10 |X|^2 of the R2C bins, with |X|^2 held at or above the smallest normal number. */
  STOCKHAM_POWER,
  /* Circular convolution, normalised. The filter is a spectrum, as R2C or C2C gives it.
   * `input_shape` and `output_shape` make it linear or causal. */
  STOCKHAM_CONVOLVE_REAL,
  STOCKHAM_CONVOLVE_COMPLEX,
  /* The POWER of frames, whose length is the last of `shape`. The input is (..., samples), and the
   * output (..., frames, bins) in the type of the arithmetic. */
  STOCKHAM_SPECTROGRAM
} stockham_kind;

/* How the data is stored. All but F64 are computed in F32, and F64 mixes with no other. Only a
 * spectrogram's samples can be I16, and are divided by 32,768. */
typedef enum stockham_type {
  /* F32 for the input, and the input's for the others. */
  STOCKHAM_DEFAULT_TYPE,
  STOCKHAM_F32,
  STOCKHAM_F64,
  STOCKHAM_F16,
  STOCKHAM_BF16,
  STOCKHAM_I16
} stockham_type;

/* HANN is periodic, and of one point it is 1. */
typedef enum stockham_window { STOCKHAM_NO_WINDOW, STOCKHAM_HANN } stockham_window;

typedef struct stockham_transform {
  stockham_kind kind;
  stockham_type type;
  stockham_type output_type;
  stockham_type filter_type;
  /* The shape has `rank` lengths, slowest first. A real transform's is that of its signal. */
  size_t rank;
  const size_t* shape;
  /* The axes that are transformed, by default all. The others are batches. A real transform halves
   * the last that is named. */
  size_t axis_count;
  const size_t* axes;
  /* Multiplies the result, or the bins whose decibels are the result. The default is 1. */
  double scale;
  /* The arrays' own extents, `rank` of them. Along a transformed axis, the input is padded with
   * zeros or cropped to what the transform reads, and the output is the beginning of the result. */
  const size_t* input_shape;
  const size_t* output_shape;
  /* One for each of the array's axes, in its own numbers, real or complex. The default is dense;
   * but in place, R2C and C2R pad real rows to 2 (n/2 + 1), as FFTW does. */
  const size_t* input_strides;
  const size_t* output_strides;
  /* Where one is 0, a batch shares a filter. The default is one dense filter for all. */
  const size_t* filter_strides;
  /* For a spectrogram, which has (samples - n) / hop + 1 frames. */
  size_t samples;
  size_t hop;
  stockham_window window;
  /* The output replaces the input. Otherwise the input is kept, also by C2R. */
  int in_place;
  /* For C2C and C2C_INVERSE: the input holds no imaginary parts. */
  int has_real_input;
  /* Real arrays may begin at any of their numbers, and not only at every second. It is slower. */
  int is_unaligned;
} stockham_transform;

typedef struct stockham_options {
  /* Whether each run brings its scratch space. Otherwise the plan has its own, and runs that use
   * it take turns on the device, whatever their streams or queues. */
  int caller_gives_scratch;
  /* Below stockham_alternatives(). 0 is the fastest by estimate. */
  size_t alternative;
} stockham_options;

/* The buffers of one run: addresses for CUDA, and each a cl_mem for OpenCL. An array begins at its
 * offset, which must leave it aligned to a complex number. */
typedef struct stockham_buffers {
  const void* input;
  void* output;
  const void* filter;
  void* scratch;
  size_t input_offset_bytes;
  size_t output_offset_bytes;
  size_t filter_offset_bytes;
  size_t scratch_offset_bytes;
} stockham_buffers;

/* A transform's compiled kernels and their tables. */
typedef struct stockham_plan stockham_plan;

/* These plan for the thread's current CUDA device, or for the queue's device and context. `options`
 * may be null. A failure sets `*plan` to null. */
stockham_status stockham_plan_cuda(const stockham_transform* transform,
                                   const stockham_options* options, stockham_plan** plan);
stockham_status stockham_plan_opencl(struct _cl_command_queue* queue,
                                     const stockham_transform* transform,
                                     const stockham_options* options, stockham_plan** plan);

/* These enqueue the transform, and neither wait nor allocate. The queue must be in order. */
stockham_status stockham_run_cuda(const stockham_plan* plan, struct CUstream_st* stream,
                                  const stockham_buffers* buffers);
stockham_status stockham_run_opencl(const stockham_plan* plan, struct _cl_command_queue* queue,
                                    const stockham_buffers* buffers);

/* A plan must outlive any graph that has captured it. Null is ignored. */
void stockham_destroy(stockham_plan* plan);

size_t stockham_scratch_bytes(const stockham_plan* plan);
size_t stockham_alternatives(const stockham_plan* plan);
/* The launches and their radices, for people to read. It lasts as long as the plan. */
const char* stockham_description(const stockham_plan* plan);

/* The cause of this thread's latest failure. It lasts until the next. */
const char* stockham_last_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
