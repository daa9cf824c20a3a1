find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# One GoogleTest program for each folder of unit/, named after the part that it tests.
foreach(part model spec instrument infer plan oracle emit execute solve generate search report prepare value)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${part}/*.cpp)
  if(sources)
    add_executable(${part}_tests ${sources})
    target_link_libraries(${part}_tests PRIVATE GTest::gtest_main)
    if(part STREQUAL value)
      target_link_libraries(value_tests PRIVATE rbt_value rbt_base)
    else()
      get_property(uses TARGET rbt_${part} PROPERTY RBT_USES)
      rbt_uses(${part}_tests ${part} ${uses})
    endif()
    target_compile_options(${part}_tests PRIVATE -O0)
    # One level below the build folder, like bin/, so that they find the runtime.
    set_target_properties(${part}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
    add_dependencies(${part}_tests rbt_runtime)
    add_test(NAME unit.${part} COMMAND ${part}_tests --gtest_brief=1)
  endif()
endforeach()

# These two also test what is private to their parts, or needs a target: one written by hand.
target_include_directories(search_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib/search)
add_executable(handmade-target unit/execute/target.c)
target_include_directories(handmade-target PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(handmade-target PRIVATE
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,rbt_driver>" rbt_support rbt_value rbt_state_begin rbt_state_end m)
target_link_options(handmade-target PRIVATE LINKER:--wrap=exit,--wrap=abort)
target_compile_definitions(execute_tests PRIVATE HANDMADE_TARGET="$<TARGET_FILE:handmade-target>")
add_dependencies(execute_tests handmade-target)

# Asks the path solver about goals that no search has had the chance to cover.
add_executable(ask-every-goal tools/AskEveryGoal.cpp)
rbt_uses(ask-every-goal model spec solve)
set_target_properties(ask-every-goal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND Python3::Interpreter ${LLVM_INSTALL_PREFIX}/build/utils/lit/lit.py -sv
  ${CMAKE_CURRENT_BINARY_DIR}/lit)

foreach(group core export programs projects search specs sequences proofs)
  add_test(NAME acceptance.${group} COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/acceptance/check.py --bin ${PROJECT_BINARY_DIR}/bin ${group})
endforeach()

option(RBT_FUZZ "Build the parsers' libFuzzer programs" OFF)
if(RBT_FUZZ)
  add_subdirectory(fuzz)
endif()
