cmake_minimum_required(VERSION 3.20)
project(calendar C)

add_library(calendar calendar.c)

enable_testing()
find_package(rbt REQUIRED)
rbt_add_tests(TARGET calendar SPEC calendar.sofl)
