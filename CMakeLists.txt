cmake_minimum_required(VERSION 3.25)

# The runtime needs Clang, so a plain `cmake -S . -B build` takes it too.
if(NOT CMAKE_C_COMPILER AND NOT CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(rbt VERSION 0.1.0 DESCRIPTION "Unit test generator for C and C++" LANGUAGES C CXX)

if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "rbt is built with Clang; scripts/build installs and uses it.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(CMAKE_UNITY_BUILD "Compile in batches, which is several times quicker from scratch" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(Clang 19.1 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
# rbt links its targets with it.
find_program(LLD_19 ld.lld PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

include(cmake/Parts.cmake)
add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
