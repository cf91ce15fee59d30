# gpugauge_use_vkfft(MODULE NUMBER) compiles VkFFT into a module, for VkFFT's backend of that number.
function(gpugauge_use_vkfft module number)
  if(NOT TARGET ${module})
    return()
  endif()
  set(library ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/vkfft_library.cpp)
  target_sources(${module} PRIVATE ${library})
  # It is 30,000 lines that print kernels: optimising them takes minutes, and no kernel gains.
  set_source_files_properties(${library} PROPERTIES COMPILE_OPTIONS "-O0;-w;-fno-sanitize=all")
  target_include_directories(${module} SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_compile_definitions(${module} PRIVATE VKFFT_BACKEND=${number})
  # The two modules have functions of one name whose types differ.
  set_target_properties(${module} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endfunction()
