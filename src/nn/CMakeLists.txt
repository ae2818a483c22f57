find_package(hwy REQUIRED)
mien_layer(nn USES mien_base hwy::hwy nlohmann_json::nlohmann_json)
# These hold plain loops that are meant to be vectorised, which GCC's -O2 does not do.
set_source_files_properties(weights.cpp cpu/packed.cpp PROPERTIES COMPILE_OPTIONS -O3)
