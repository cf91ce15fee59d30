cmake_minimum_required(VERSION 3.25)
project(my-fft CXX)
find_package(gpugauge REQUIRED)
gpugauge_add_module(my-fft my_fft.cpp my_fft.cu my_fft.cl)
