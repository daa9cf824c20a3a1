cmake_minimum_required(VERSION 3.20)
project(stock CXX)

add_library(stock stock.cpp)
target_compile_features(stock PUBLIC cxx_std_17)

enable_testing()
find_package(rbt REQUIRED)
rbt_add_tests(TARGET stock SPEC stock.sofl)
