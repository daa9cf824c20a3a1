# Each part of rbt is a library that sees only its own headers and those of the parts that it uses.
# Its include path is made of folders of links, one for each, so a wrong include does not compile.
set(RBT_VIEWS ${PROJECT_BINARY_DIR}/views)

# An interface target rbt_NAME_headers, through which `folder` is included as `spelled`.
function(rbt_view name folder spelled)
  cmake_path(GET spelled PARENT_PATH parent)
  file(MAKE_DIRECTORY ${RBT_VIEWS}/${name}/include/${parent})
  file(CREATE_LINK ${folder} ${RBT_VIEWS}/${name}/include/${spelled} SYMBOLIC)
  if(NOT TARGET rbt_${name}_headers)
    add_library(rbt_${name}_headers INTERFACE)
    target_include_directories(rbt_${name}_headers ${ARGN} INTERFACE ${RBT_VIEWS}/${name}/include)
  endif()
endfunction()

rbt_view(llvm ${LLVM_MAIN_INCLUDE_DIR}/llvm llvm SYSTEM)
rbt_view(llvm ${LLVM_MAIN_INCLUDE_DIR}/llvm-c llvm-c)
rbt_view(clang ${LLVM_MAIN_INCLUDE_DIR}/clang clang SYSTEM)
rbt_view(clang ${LLVM_MAIN_INCLUDE_DIR}/clang-c clang-c)

# Z3 lies on the system's own path, so it is hidden from the parts that may not use it.
foreach(header z3.h z3++.h)
  file(CONFIGURE OUTPUT ${RBT_VIEWS}/no_z3/${header} CONTENT "#error \"only solve may use Z3\"\n")
endforeach()

add_library(rbt_base INTERFACE)
target_include_directories(rbt_base INTERFACE ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(rbt_base INTERFACE
  rbt_llvm_headers LLVM fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# rbt_uses(TARGET name...) lets the target include and link those parts, `clang` or `z3`.
function(rbt_uses target)
  target_link_libraries(${target} PRIVATE rbt_base)
  foreach(used ${ARGN})
    if(used STREQUAL z3)
      target_link_libraries(${target} PRIVATE ${Z3_LIBRARY})
    elseif(used STREQUAL clang)
      target_link_libraries(${target} PRIVATE rbt_clang_headers clang-cpp)
    else()
      target_link_libraries(${target} PRIVATE rbt_${used}_headers rbt_${used})
    endif()
  endforeach()
  if(NOT z3 IN_LIST ARGN)
    target_include_directories(${target} PRIVATE ${RBT_VIEWS}/no_z3)
  endif()
endfunction()

# rbt_part(NAME [HOT] [USES name...]) builds lib/NAME as rbt_NAME.
# HOT parts run once for each generated test, so they are optimised in every build.
function(rbt_part name)
  cmake_parse_arguments(PART "HOT" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${name}/*.h ${PROJECT_SOURCE_DIR}/include/rbt/${name}/*.h)
  rbt_view(${name} ${PROJECT_SOURCE_DIR}/include/rbt/${name} rbt/${name})

  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${name}.includes-checked)
  add_custom_command(OUTPUT ${checked} DEPENDS ${sources} ${headers} VERBATIM
    COMMENT "Checking the relative includes of ${name}"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${name}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${checked})

  add_library(rbt_${name} STATIC ${sources} ${checked})
  target_link_libraries(rbt_${name} PRIVATE rbt_${name}_headers)
  rbt_uses(rbt_${name} ${PART_USES})
  set_property(TARGET rbt_${name} PROPERTY RBT_USES ${PART_USES})
  if(PART_HOT)
    target_compile_options(rbt_${name} PRIVATE -O2)
  endif()
  include(${name}/Part.cmake OPTIONAL)
endfunction()
