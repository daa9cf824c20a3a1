# Fails if a file under FOLDER includes one outside it by a relative path, which no include path
# can forbid.
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(file ${files})
  file(STRINGS ${file} lines REGEX "^#include \"\\.\\./")
  cmake_path(GET file PARENT_PATH parent)
  foreach(line ${lines})
    string(REGEX REPLACE "^#include \"([^\"]*)\".*" "\\1" included "${line}")
    cmake_path(IS_PREFIX FOLDER "${parent}/${included}" NORMALIZE inside)
    if(NOT inside)
      message(SEND_ERROR "${file} includes ${included}, which belongs to another part")
    endif()
  endforeach()
endforeach()
