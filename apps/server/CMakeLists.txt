find_package(Boost 1.81 REQUIRED)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/*)
list(FILTER embedded EXCLUDE REGEX "/\\.|~$")
list(APPEND embedded openapi.json)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(OUTPUT embedded.cpp DEPENDS ${embedded} ${embed} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp -P ${embed}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

mien_layer(server USES mien_engine)
target_sources(mien_server PRIVATE embedded.cpp)
target_include_directories(mien_server PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(mien_server PRIVATE Boost::headers)
set_source_files_properties(routes/about.cpp routes/foreign.cpp PROPERTIES
  COMPILE_DEFINITIONS "MIEN_VERSION=\"${PROJECT_VERSION}\"")
# These are not on the way of a classify request, so the time to compile them matters more.
set_source_files_properties(net/live_socket.cpp routes/chat.cpp routes/proxy.cpp PROPERTIES COMPILE_OPTIONS -O1)
