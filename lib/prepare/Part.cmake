set_property(SOURCE prepare/SystemLibraries.cpp PROPERTY COMPILE_DEFINITIONS
  RBT_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
find_package(LibXml2 REQUIRED)
target_link_libraries(rbt_prepare PRIVATE LibXml2::LibXml2)
