#!/bin/sh
# Python can load a harness that has AddressSanitizer only if the runtime comes first, with the C++
# library whose exceptions it intercepts. Python itself frees little at its exit.
LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" exec /usr/bin/python3 "$@"
