# One program holds every command, and rbt-instrument, rbt-gen and rbt-report are links to it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rbt ${sources})
rbt_uses(rbt model spec plan emit solve search report prepare draft)
set_target_properties(rbt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS RBT_VERSION="${PROJECT_VERSION}")
add_dependencies(rbt rbt_runtime)

foreach(command instrument gen report)
  add_custom_command(TARGET rbt POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink rbt $<TARGET_FILE_DIR:rbt>/rbt-${command})
endforeach()
