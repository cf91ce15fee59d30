// A faulty OpenCL driver, to be preloaded. STAMPS makes its clock lie: reversed, end-zero, or ticks
// (counts of 42 ns, passed off as nanoseconds). FILL_STATUS is what filling a buffer returns.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>

namespace {

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), name));
}

}  // namespace

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
  const cl_int status = real(clGetEventProfilingInfo, "clGetEventProfilingInfo")(
      event, param_name, param_value_size, param_value, param_value_size_ret);
  const char* wanted = std::getenv("STAMPS");
  if (wanted == nullptr || param_value == nullptr || status != CL_SUCCESS) return status;
  const std::string fault = wanted;
  cl_ulong& time_ns = *static_cast<cl_ulong*>(param_value);
  if (fault == "reversed") time_ns = (cl_ulong{1} << 62U) - time_ns;
  if (fault == "end-zero" && param_name == CL_PROFILING_COMMAND_END) time_ns = 0;
  if (fault == "ticks") time_ns /= 42;
  return status;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  if (const char* status = std::getenv("FILL_STATUS")) return std::stoi(status);
  return real(clEnqueueFillBuffer, "clEnqueueFillBuffer")(
      command_queue, buffer, pattern, pattern_size, offset, size, num_events_in_wait_list,
      event_wait_list, event);
}
