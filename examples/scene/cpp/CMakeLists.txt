cmake_minimum_required(VERSION 3.21)
project(scene NONE)

find_package(SpvInfer REQUIRED)
spv_add_module(shaders shaders.cpp TARGET webgpu)
