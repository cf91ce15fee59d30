#pragma once

#include <dlfcn.h>

#include <initializer_list>

#include "stockham.hpp"

// The drivers and NVRTC are loaded when they are first needed, so one build starts on a machine
// that has any of them, or none. Their headers rename some functions by macros, hence two steps.
#define STOCKHAM_QUOTED(name) #name
#define STOCKHAM_FUNCTION(find, name)                                                              \
  [] {                                                                                             \
    static const auto function = reinterpret_cast<decltype(&(name))>(find(STOCKHAM_QUOTED(name))); \
    return function;                                                                               \
  }()

namespace stockham {

/// From what the program links or has loaded, or else from the first of the files that there is.
inline void* find_function(const char* name, std::initializer_list<const char*> files,
                           const char* if_missing) {
  if (void* function = dlsym(RTLD_DEFAULT, name)) return function;
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const char* file : files) {
      void* const library = dlopen(file, mode);
      if (void* function = library == nullptr ? nullptr : dlsym(library, name)) return function;
    }
  }
  throw Unsupported(if_missing);
}

}  // namespace stockham
