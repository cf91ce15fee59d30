#!/bin/sh
# Python can load a harness that has AddressSanitizer only if the runtime comes first, with the C++
# library whose exceptions it intercepts. Python frees little at its exit, and reports a failed
# allocation itself.
LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0:allocator_may_return_null=1" exec /usr/bin/python3 "$@"
