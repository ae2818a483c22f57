# The extension, and what the wheel holds beside it. pip builds this by the root's pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN mien ${sources})
target_link_libraries(_native PRIVATE mien_api)
if(NOT APPLE)
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

# The engine finds its modules and files beside the binary that it is linked into.
install(TARGETS _native mien-curl mien-decoder mien-espeak mien-osc mien-sdl
  LIBRARY DESTINATION mien COMPONENT python)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/assets ${PROJECT_SOURCE_DIR}/models DESTINATION mien COMPONENT python)

# nanobind and its hash map are compiled in, so their notices go along. The map's is the comment that opens it.
file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
file(READ ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h header)
string(REGEX MATCH "MIT License[^#]*SOFTWARE\\." map_notice "${header}")
file(WRITE ${SKBUILD_METADATA_DIR}/licenses/libraries/robin-map.txt " * ${map_notice}\n")
if(notice)
  file(COPY_FILE ${notice} ${SKBUILD_METADATA_DIR}/licenses/libraries/nanobind.txt)
endif()
