# The program looks for its modules in ../lib/gpugauge, so the layout below the prefix is fixed.

include(CMakePackageConfigHelpers)

get_property(gpugauge_modules GLOBAL PROPERTY gpugauge_module_targets)
# A wheel is the Python package with the rest inside it, and pip makes its command.
if(NOT SKBUILD)
  install(TARGETS gpugauge DESTINATION bin)
  install(DIRECTORY python DESTINATION lib/gpugauge PATTERN __pycache__ EXCLUDE)
endif()
install(TARGETS ${gpugauge_modules} DESTINATION lib/gpugauge)
install(FILES ${GPUGAUGE_MODULE_DIR}/modules.json DESTINATION lib/gpugauge)

# One folder deeper than usual, so that workloads/ does not land in /usr/include.
file(GLOB backend_includes backends/*/include/gpugauge backends/include/gpugauge)
install(DIRECTORY harness/api/gpugauge harness/trial/include/gpugauge reference/include/workloads ${backend_includes}
        DESTINATION include/gpugauge)

set(package_dir lib/cmake/gpugauge)
configure_package_config_file(cmake/gpugauge-config.cmake.in package/gpugauge-config.cmake
  INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# The headers stay source-compatible, so any later version will do.
write_basic_package_version_file(package/gpugauge-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/GpugaugeAddModule.cmake cmake/GpugaugeBackends.cmake cmake/GpugaugeEmbed.cmake
        DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

install(DIRECTORY docs examples results DESTINATION share/doc/gpugauge PATTERN build EXCLUDE
        PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/gpugauge RENAME copyright)
