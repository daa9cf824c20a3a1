cmake_minimum_required(VERSION 3.20)
project(bank C)

add_library(bank bank.c)

enable_testing()
find_package(rbt REQUIRED)
rbt_add_tests(TARGET bank SPEC bank.sofl)
