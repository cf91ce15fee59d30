gpugauge_builtin_module(exact
  SOURCES addresses.cpp artifacts.cpp copy.cpp digests.cpp hash_compare.cpp hash_sort.cpp
          hash_tree.cpp julia.cpp module.cpp record_file.cpp records.cpp settle.cpp
  LIBRARIES gpugauge::workloads harness-support OpenMP::OpenMP_CXX OpenSSL::Crypto PNG::PNG)
# The Julia picture is defined down to each rounding.
target_compile_options(module-exact PRIVATE -ffp-contract=off)
