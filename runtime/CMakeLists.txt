# What goes into users' programs. The tools find it in ../lib/rbt, built or installed alike.
set(RBT_RUNTIME_DIR ${PROJECT_BINARY_DIR}/lib/rbt)
add_custom_target(rbt_runtime ALL)

# Each folder is one archive, librbt_FOLDER.a. The other arguments are flags.
function(rbt_runtime_archives suffix)
  foreach(archive driver measure value support state_begin state_end)
    file(GLOB sources CONFIGURE_DEPENDS ${archive}/*.c)
    set(target rbt_${archive}${suffix})
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PRIVATE include)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    # AddressSanitizer follows frame pointers to where a block was made, through the wrappers too.
    target_compile_options(${target} PRIVATE -O2 ${ARGN}
      $<$<STREQUAL:${archive},support>:-fno-omit-frame-pointer>)
    set_target_properties(${target} PROPERTIES
      ARCHIVE_OUTPUT_DIRECTORY ${RBT_RUNTIME_DIR} POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    add_dependencies(rbt_runtime ${target})
  endforeach()
endfunction()
rbt_runtime_archives("")

# For the code of 32-bit processors, where gcc-12-multilib is installed. With -malign-double the
# memory that it shares with rbt is laid out alike.
if(EXISTS /usr/lib32/libc.so)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  rbt_runtime_archives(_32 -m32 -idirafter /usr/include/x86_64-linux-gnu -malign-double -msse2
    -mfpmath=sse -fforce-enable-int128)
endif()

# Headers that targets are compiled with, and sources that exported suites and reproducers carry.
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/* value/* support/* export/*
  reproducer/*)
foreach(file ${shipped})
  configure_file(${file} ${RBT_RUNTIME_DIR}/${file} COPYONLY)
endforeach()
