# One program, bench_NAME, for each NAME.cpp.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE mien_eval)
endforeach()

target_link_libraries(bench_api_calls PRIVATE mien_api)
target_link_libraries(bench_interfaces PRIVATE libmien)

find_library(LEMON_LIBRARY lemon REQUIRED)
target_link_libraries(bench_wmd PRIVATE ${LEMON_LIBRARY})

add_subdirectory(speed)
