// The plans of an API whose headers the build did not find.

#include "stockham.hpp"

namespace stockham {

#ifndef STOCKHAM_HAS_CUDA
CudaPlan::CudaPlan(const Transform& /*transform*/, const Options& /*options*/) {
  throw Unsupported("stockham was built without CUDA, which needs cuda.h and nvrtc.h");
}

void CudaPlan::run(CUstream_st* /*stream*/, CudaBuffers /*buffers*/) const {}
#endif

#ifndef STOCKHAM_HAS_OPENCL
OpenclPlan::OpenclPlan(_cl_command_queue* /*queue*/, const Transform& /*transform*/,
                       const Options& /*options*/) {
  throw Unsupported("stockham was built without OpenCL, which needs CL/cl.h (opencl-c-headers)");
}

void OpenclPlan::run(_cl_command_queue* /*queue*/, OpenclBuffers /*buffers*/) const {}
#endif

}  // namespace stockham
