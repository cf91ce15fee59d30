/* Smooths a step with a causal moving average, with stockham from C on OpenCL.
 *
 *   cc smooth.c $(pkg-config --cflags --libs stockham) -lOpenCL
 */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <stockham.h>

/* The transforms are long enough that the filter does not wrap round. */
enum { SAMPLES = 6, TAPS = 4, LENGTH = 10, BINS = LENGTH / 2 + 1 };

static void check_opencl(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL status %d\n", status);
  exit(1);
}

static void check(stockham_status status) {
  if (status == STOCKHAM_OK) return;
  fprintf(stderr, "%s\n", stockham_last_error());
  exit(1);
}

static cl_mem new_buffer(cl_context context, size_t floats, float* values) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(context, values ? CL_MEM_COPY_HOST_PTR : 0, floats * sizeof(float),
                                 values, &status);
  check_opencl(status);
  return buffer;
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check_opencl(clGetPlatformIDs(1, &platform, NULL));
  check_opencl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check_opencl(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check_opencl(status);

  float samples[SAMPLES] = {4, 4, 4, 4, 4, 4};
  cl_mem signal = new_buffer(context, SAMPLES, samples);
  cl_mem taps = new_buffer(context, TAPS, (float[]){1, 1, 1, 1});
  cl_mem spectrum = new_buffer(context, 2 * BINS, NULL);

  const stockham_transform to_spectrum = {.kind = STOCKHAM_R2C,
                                          .rank = 1,
                                          .shape = (size_t[]){LENGTH},
                                          .scale = 1.0 / TAPS,
                                          .input_shape = (size_t[]){TAPS}};
  const stockham_transform causal = {.kind = STOCKHAM_CONVOLVE_REAL,
                                     .rank = 1,
                                     .shape = (size_t[]){LENGTH},
                                     .input_shape = (size_t[]){SAMPLES},
                                     .output_shape = (size_t[]){SAMPLES},
                                     .in_place = 1};
  stockham_plan* first;
  stockham_plan* second;
  check(stockham_plan_opencl(queue, &to_spectrum, NULL, &first));
  check(stockham_plan_opencl(queue, &causal, NULL, &second));
  check(stockham_run_opencl(first, queue, &(stockham_buffers){.input = taps, .output = spectrum}));
  check(stockham_run_opencl(
      second, queue, &(stockham_buffers){.input = signal, .output = signal, .filter = spectrum}));

  check_opencl(
      clEnqueueReadBuffer(queue, signal, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
  for (int j = 0; j < SAMPLES; ++j) printf("%.1f%c", samples[j], j + 1 < SAMPLES ? ' ' : '\n');
  stockham_destroy(first);
  stockham_destroy(second);
  return 0;
}
