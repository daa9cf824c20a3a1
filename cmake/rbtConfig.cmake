# find_package(rbt) gives the program rbt::rbt, and
#
#   rbt_add_tests(TARGET target [NAME name] [SPEC file...] [UNIT glob...] [OPTIONS argument...])
#
# which adds a CTest test, rbt.TARGET by default, that does `rbt run` on the target's sources.
# It needs a Makefile or Ninja generator. The results are in the folder NAME of the build tree.
cmake_policy(VERSION 3.20...3.25)

if(NOT TARGET rbt::rbt)
  get_filename_component(_rbt_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/rbt" ABSOLUTE)
  add_executable(rbt::rbt IMPORTED GLOBAL)
  set_target_properties(rbt::rbt PROPERTIES IMPORTED_LOCATION "${_rbt_program}")
  unset(_rbt_program)
endif()

# Puts the target and the project's libraries that it uses into compile_commands.json, and gives
# --link arguments for the other libraries.
function(_rbt_use_libraries target result)
  set(waiting ${target})
  set(seen "")
  set(arguments "")
  while(waiting)
    list(POP_FRONT waiting library)
    if(library IN_LIST seen)
      continue()
    endif()
    list(APPEND seen "${library}")
    if(TARGET "${library}")
      get_target_property(original ${library} ALIASED_TARGET)
      get_target_property(imported ${library} IMPORTED)
      get_target_property(type ${library} TYPE)
      if(original)
        list(APPEND waiting ${original})
      elseif(NOT imported)
        set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
      elseif(type MATCHES "^(STATIC|SHARED|UNKNOWN)_LIBRARY$")
        list(APPEND arguments "--link=$<TARGET_LINKER_FILE:${library}>")
      endif()
      foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
        get_property(used TARGET ${library} PROPERTY ${property})
        list(APPEND waiting ${used})
      endforeach()
    elseif(library MATCHES "^[-/]")
      list(APPEND arguments "--link=${library}")
    elseif(library MATCHES "^[A-Za-z0-9_.+-]+$")
      list(APPEND arguments "--link=-l${library}")
    endif()
  endwhile()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

function(rbt_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;NAME" "SPEC;UNIT;OPTIONS")
  if(NOT TARGET "${arg_TARGET}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: rbt_add_tests(TARGET target [NAME name] [SPEC file...] "
                        "[UNIT glob...] [OPTIONS argument...])")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME rbt.${arg_TARGET})
  endif()

  get_target_property(folder ${arg_TARGET} SOURCE_DIR)
  get_target_property(listed ${arg_TARGET} SOURCES)
  list(FILTER listed INCLUDE REGEX "\\.(c|C|cc|cpp|cxx|c\\+\\+)$")
  if(NOT listed)
    message(FATAL_ERROR "rbt_add_tests: ${arg_TARGET} has no C or C++ source")
  endif()
  set(sources "")
  foreach(source IN LISTS listed)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    list(APPEND sources "${source}")
  endforeach()

  _rbt_use_libraries(${arg_TARGET} libraries)
  list(TRANSFORM arg_SPEC PREPEND --spec=)
  list(TRANSFORM arg_UNIT PREPEND --unit=)
  add_test(NAME ${arg_NAME} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND rbt::rbt run --no-settings -p "${CMAKE_BINARY_DIR}"
            -o "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}"
            ${sources} ${arg_SPEC} ${arg_UNIT} ${libraries} ${arg_OPTIONS})
endfunction()
