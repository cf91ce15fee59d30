gpugauge_unit_tests(harness-catalog gpugauge::workloads exact-plan)
# The catalog looks for the modules in ../lib.
set_target_properties(test-exact PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
add_dependencies(test-exact gpugauge-modules)
