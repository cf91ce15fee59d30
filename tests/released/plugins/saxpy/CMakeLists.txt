cmake_minimum_required(VERSION 3.25)
project(saxpy CXX)
find_package(gpugauge REQUIRED)
gpugauge_add_module(saxpy saxpy.cpp saxpy.cu saxpy.cl)
