rbt_part(model)
rbt_part(spec USES model)
rbt_part(instrument USES model clang)
rbt_part(infer USES model)
rbt_part(plan USES model spec infer)
rbt_part(oracle USES model spec)
rbt_part(emit USES model spec plan oracle)
rbt_part(execute HOT USES model)
rbt_part(solve USES model spec z3)
rbt_part(generate HOT USES model)
rbt_part(search HOT USES model spec execute solve generate)
rbt_part(report USES model)
rbt_part(prepare USES model spec instrument plan emit clang)
rbt_part(draft USES model spec infer plan solve search prepare)

# Clang loads these while it compiles a target: one for --keep-main, one for the sanitizers.
foreach(plugin counters unset)
  file(GLOB sources CONFIGURE_DEPENDS ${plugin}/*.cpp)
  add_library(rbt_${plugin} MODULE ${sources})
  target_include_directories(rbt_${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(rbt_${plugin} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(rbt_${plugin} PRIVATE LLVM)
  set_target_properties(rbt_${plugin} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rbt)
  add_dependencies(rbt_runtime rbt_${plugin})
endforeach()

set_property(SOURCE model/Installation.cpp PROPERTY COMPILE_DEFINITIONS
  RBT_VERSION="${PROJECT_VERSION}"
  RBT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  RBT_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
