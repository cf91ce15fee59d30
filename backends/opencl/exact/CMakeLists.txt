gpugauge_builtin_module(opencl/exact
  SOURCES copy.cpp hash_compare.cpp hash_sort.cpp hash_tree.cpp julia.cpp module.cpp program.cpp
          settle.cpp
  LIBRARIES gpugauge::opencl exact-plan)
foreach(name bucket_sort copy digest follow_map hash_compare hash_tree julia md5 merge_sort
             partition scatter settle)
  gpugauge_embed(module-opencl-exact ${KERNELS_CL}/${name}.cl)
endforeach()
