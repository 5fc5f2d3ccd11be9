cmake_minimum_required(VERSION 3.18)
project(ramp CXX CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)

add_library(ramp STATIC ramp.cu)
add_executable(program main.cu show.cpp)
target_link_libraries(program ramp CUDA::cudart)
