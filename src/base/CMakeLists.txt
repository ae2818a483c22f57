mien_layer(base USES fmt::fmt tomlplusplus::tomlplusplus Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(resources.cpp PROPERTIES COMPILE_DEFINITIONS
  "MIEN_DATA_DIR=\"${PROJECT_SOURCE_DIR}\";MIEN_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}\"")
