// A faulty OpenCL driver, to be preloaded. STAMPS makes its clock lie: reversed, end-zero, or ticks
// (counts of 42 ns, passed off as nanoseconds). FAILING is a call and the status that it returns,
// such as "clCreateBuffer -4". DEVICE disguises the devices: rocm, integrated, or accelerator.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), name));
}

cl_int planted_status(const std::string& call) {
  const char* failing = std::getenv("FAILING");
  if (failing == nullptr || !std::string(failing).starts_with(call + " ")) return CL_SUCCESS;
  return std::stoi(failing + call.size());
}

/// For the calls that hand their status back through a pointer.
bool fails(const std::string& call, cl_int* status) {
  if (planted_status(call) == CL_SUCCESS) return false;
  if (status != nullptr) *status = planted_status(call);
  return true;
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
  if (const cl_int status = planted_status("clEnqueueFillBuffer")) return status;
  return real(clEnqueueFillBuffer, "clEnqueueFillBuffer")(
      command_queue, buffer, pattern, pattern_size, offset, size, num_events_in_wait_list,
      event_wait_list, event);
}

/// "tables" are the read-only buffers that only the FFT libraries make.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  if (fails((flags & CL_MEM_READ_ONLY) != 0 ? "tables" : "clCreateBuffer", errcode_ret)) {
    return nullptr;
  }
  return real(clCreateBuffer, "clCreateBuffer")(context, flags, size, host_ptr, errcode_ret);
}

void* clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                         cl_event* event, cl_int* errcode_ret) {
  if (fails("clEnqueueMapBuffer", errcode_ret)) return nullptr;
  return real(clEnqueueMapBuffer, "clEnqueueMapBuffer")(
      command_queue, buffer, blocking_map, map_flags, offset, size, num_events_in_wait_list,
      event_wait_list, event, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void(CL_CALLBACK* pfn_notify)(cl_program, void*),
                      void* user_data) {
  // The real build comes first, so that the program has a log.
  const cl_int status = real(clBuildProgram, "clBuildProgram")(program, num_devices, device_list,
                                                               options, pfn_notify, user_data);
  const bool is_ours = options != nullptr && std::strstr(options, "-cl-std=CL1.2") != nullptr;
  const cl_int planted = planted_status(is_ours ? "clBuildProgram" : "library-kernels");
  return planted != CL_SUCCESS ? planted : status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (const cl_int status = planted_status("clEnqueueNDRangeKernel")) return status;
  return real(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel")(
      command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  const auto answer = [&](const auto& value) {
    if (param_value != nullptr) std::memcpy(param_value, &value, sizeof(value));
    if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof(value);
    return CL_SUCCESS;
  };
  const char* wanted = std::getenv("DEVICE");
  const std::string disguise = wanted == nullptr ? "" : wanted;
  if (!disguise.empty() && param_name == CL_DEVICE_TYPE) {
    return answer(disguise == "accelerator" ? cl_device_type{CL_DEVICE_TYPE_ACCELERATOR}
                                            : cl_device_type{CL_DEVICE_TYPE_GPU});
  }
  if (!disguise.empty() && param_name == CL_DEVICE_HOST_UNIFIED_MEMORY) {
    return answer(static_cast<cl_bool>(disguise == "integrated"));
  }
  if (disguise == "rocm") {
    if (param_name == CL_DEVICE_NAME) return answer("gfx90a:sramecc+:xnack-");
    if (param_name == CL_DEVICE_BOARD_NAME_AMD) return answer("AMD Instinct MI210");
    if (param_name == CL_DEVICE_EXTENSIONS) return answer("cl_amd_device_attribute_query");
  }
  return real(clGetDeviceInfo, "clGetDeviceInfo")(device, param_name, param_value_size, param_value,
                                                  param_value_size_ret);
}
