gpugauge_builtin_module(cpu/exact
  SOURCES copy.cpp hash_compare.cpp hash_sort.cpp hash_tree.cpp julia.cpp module.cpp settle.cpp
  LIBRARIES gpugauge::workloads OpenMP::OpenMP_CXX OpenSSL::Crypto)
# The Julia picture is defined down to each rounding.
target_compile_options(module-cpu-exact PRIVATE -ffp-contract=off)
