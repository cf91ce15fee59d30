# `cpack` in the build folder makes a .deb.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpugauge authors")
set(CPACK_PACKAGE_DESCRIPTION "Runs the same workloads on each device, checks every result against an
independent reference, and writes a JSON report to compare or to gate CI on.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(GPUGAUGE_HAVE_OPENCL)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd")
endif()
if(GPUGAUGE_HAVE_CLFFT)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libclfft2")
endif()

# A GPU module whose library is missing costs only itself, so it adds nothing to Depends.
get_property(essential GLOBAL PROPERTY gpugauge_module_targets)
list(FILTER essential EXCLUDE REGEX "^module-(cuda|opencl)")
list(APPEND essential gpugauge)
list(TRANSFORM essential REPLACE "(.+)" "$<TARGET_FILE:\\1>")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/debian/depends.cmake)
file(GENERATE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} CONTENT "set(binaries \"${essential}\")
include(\"${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake\")\n")

include(CPack)
