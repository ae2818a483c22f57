#pragma once

#include <span>
#include <string_view>

namespace mien::server {

struct EmbeddedFile {
  std::string_view name;  // from apps/server, such as "page/index.html"
  std::string_view bytes;
};

// openapi.json and the files of page/, which cmake/embed.cmake compiles in.
std::span<const EmbeddedFile> embedded_files();

}  // namespace mien::server
