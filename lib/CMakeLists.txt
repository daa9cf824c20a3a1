# rbt_part(NAME [HOT] [USES part...] [LINKS library...]) builds lib/NAME as rbt_NAME.
# HOT parts run once for each generated test, so they are optimised in every build.
function(rbt_part name)
  cmake_parse_arguments(PART "HOT" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM PART_USES PREPEND rbt_)
  if(NOT sources)
    add_library(rbt_${name} INTERFACE)
    target_link_libraries(rbt_${name} INTERFACE ${PART_USES} ${PART_LINKS})
    return()
  endif()
  add_library(rbt_${name} STATIC ${sources})
  target_link_libraries(rbt_${name} PUBLIC ${PART_USES} ${PART_LINKS})
  if(PART_HOT)
    target_compile_options(rbt_${name} PRIVATE -O2)
  endif()
  include(${name}/Part.cmake OPTIONAL)
endfunction()

add_library(rbt_base INTERFACE)
target_include_directories(rbt_base INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(rbt_base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rbt_base INTERFACE LLVM fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

rbt_part(model USES base)
rbt_part(spec USES model)
rbt_part(instrument USES model LINKS clang-cpp)
rbt_part(emit USES model spec)
rbt_part(execute HOT USES model)
rbt_part(solve USES model spec LINKS ${Z3_LIBRARY})
rbt_part(generate HOT USES model)
rbt_part(search HOT USES model spec execute solve generate)
rbt_part(report USES model)
rbt_part(prepare USES model spec instrument emit)

# Clang loads these while it compiles a target: one for --keep-main, one for the sanitizers.
foreach(plugin counters unset)
  file(GLOB sources CONFIGURE_DEPENDS ${plugin}/*.cpp)
  add_library(rbt_${plugin} MODULE ${sources})
  target_include_directories(rbt_${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(rbt_${plugin} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(rbt_${plugin} PRIVATE LLVM)
  set_target_properties(rbt_${plugin} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rbt)
  add_dependencies(rbt_runtime rbt_${plugin})
endforeach()

set_property(SOURCE model/Installation.cpp PROPERTY COMPILE_DEFINITIONS
  RBT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  RBT_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
