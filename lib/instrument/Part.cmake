target_include_directories(rbt_instrument PRIVATE ${CMAKE_CURRENT_LIST_DIR})
