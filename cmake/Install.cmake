# The installed tree has the build tree's shape, and no absolute path of its own: it can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(rbt PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rbt RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/rbt DESTINATION lib)
install(DIRECTORY share/rbt DESTINATION share)
install(DIRECTORY docs examples DESTINATION share/doc/rbt PATTERN rbt-out EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/rbt)
foreach(program rbt rbt-instrument rbt-gen rbt-report)
  install(FILES share/completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
  if(NOT program STREQUAL rbt)
    install(FILES ${PROJECT_BINARY_DIR}/bin/${program} DESTINATION bin)
  endif()
endforeach()

# Beside lib/rbt in both trees, so that find_package(rbt) also takes the build folder as a prefix.
configure_file(cmake/rbtConfig.cmake lib/cmake/rbt/rbtConfig.cmake COPYONLY)
write_basic_package_version_file(lib/cmake/rbt/rbtConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake DESTINATION lib)

find_program(HELP2MAN help2man REQUIRED)
add_custom_command(OUTPUT man/rbt.1 DEPENDS rbt cmake/ManPages.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DRBT=$<TARGET_FILE:rbt> -DHELP2MAN=${HELP2MAN}
          -P ${PROJECT_SOURCE_DIR}/cmake/ManPages.cmake)
add_custom_target(rbt_man ALL DEPENDS man/rbt.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rbt project")
set(CPACK_PACKAGE_DESCRIPTION "rbt generates tests from code and its contracts, measures what \
they cover and exports them as GoogleTest or plain code.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lld-19, llvm-19, libclang-rt-19-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libgtest-dev, gdb, g++-12-multilib")
include(CPack)
