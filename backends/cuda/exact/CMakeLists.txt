gpugauge_builtin_module(cuda/exact
  SOURCES copy.cu copy_thrust.cu hash_compare.cu hash_sort.cu hash_sort_cub.cu hash_tree.cu
          hash_tree_thrust.cu julia.cu module.cpp settle.cu
  LIBRARIES gpugauge::cuda exact-plan)
# Kernels call the workloads' constexpr functions, such as the order of digests.
target_compile_options(module-cuda-exact PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
