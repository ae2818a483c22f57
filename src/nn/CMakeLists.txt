find_package(hwy REQUIRED)
mien_layer(nn USES mien_base hwy::hwy nlohmann_json::nlohmann_json)
