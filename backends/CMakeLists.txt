set(KERNELS_CU ${PROJECT_SOURCE_DIR}/kernels_cu)
set(KERNELS_CL ${PROJECT_SOURCE_DIR}/kernels_cl)

gpugauge_add_subdirectories()
