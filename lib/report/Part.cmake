# The files of html/ become entries of a table that Html.cpp includes.
file(GLOB assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/html/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(entries "")
foreach(asset ${assets})
  file(READ ${asset} content)
  cmake_path(GET asset FILENAME file)
  string(APPEND entries "{\"${file}\", R\"asset(${content})asset\"},\n")
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/report/HtmlAssets.inc CONTENT "${entries}")

target_include_directories(rbt_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report)
