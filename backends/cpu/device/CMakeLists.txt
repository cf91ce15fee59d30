gpugauge_builtin_module(cpu SOURCES device.cpp LIBRARIES OpenMP::OpenMP_CXX CURE "reinstall gpugauge")
