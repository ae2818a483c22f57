find_package(CLI11 REQUIRED)

mien_layer(commands EXCLUDE main.cpp edit_module.cpp USES mien_eval mien_server CLI11::CLI11)
mien_module(commands edit libedit)
target_include_directories(mien_commands PUBLIC ${PROJECT_SOURCE_DIR}/apps)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_DEFINITIONS "MIEN_VERSION=\"${PROJECT_VERSION}\"" COMPILE_OPTIONS -O1)

add_executable(mien main.cpp)
target_link_libraries(mien PRIVATE mien_commands)
