cmake_minimum_required(VERSION 3.16)
project(admin C)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(admin admin.c)
