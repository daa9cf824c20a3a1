# What goes into users' programs. The tools find it in ../lib/rbt, built or installed alike.
set(RBT_RUNTIME_DIR ${PROJECT_BINARY_DIR}/lib/rbt)
add_custom_target(rbt_runtime ALL)

# Each folder is one archive, librbt_FOLDER.a.
foreach(archive driver measure value support state_begin state_end)
  file(GLOB sources CONFIGURE_DEPENDS ${archive}/*.c)
  if(sources)
    add_library(rbt_${archive} STATIC ${sources})
    target_include_directories(rbt_${archive} PRIVATE include)
    target_compile_definitions(rbt_${archive} PRIVATE _GNU_SOURCE)
    # AddressSanitizer follows frame pointers to where a block was made, through the wrappers too.
    target_compile_options(rbt_${archive} PRIVATE -O2
      $<$<STREQUAL:${archive},support>:-fno-omit-frame-pointer>)
    set_target_properties(rbt_${archive} PROPERTIES
      ARCHIVE_OUTPUT_DIRECTORY ${RBT_RUNTIME_DIR} POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    add_dependencies(rbt_runtime rbt_${archive})
  endif()
endforeach()

# Headers that targets are compiled with, and sources that exported suites and reproducers carry.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/* value/* support/* export/*
  reproducer/*)
foreach(file ${shipped})
  configure_file(${file} ${RBT_RUNTIME_DIR}/${file} COPYONLY)
endforeach()
