# The parameter and record types: all that a backend may see of a workload.
add_library(gpugauge-workloads INTERFACE)
add_library(gpugauge::workloads ALIAS gpugauge-workloads)
target_include_directories(gpugauge-workloads INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpugauge-workloads INTERFACE gpugauge::api)

gpugauge_add_subdirectories()
