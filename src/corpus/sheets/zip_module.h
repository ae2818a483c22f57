#pragma once

#include <zip.h>

#include "base/module.h"

namespace mien {

// The part of libzip that Mien uses. Only the module may make one.
struct Libzip {
  decltype(&zip_open) open = zip_open;
  decltype(&zip_open_from_source) open_from_source = zip_open_from_source;
  decltype(&zip_close) close = zip_close;
  decltype(&zip_discard) discard = zip_discard;
  decltype(&zip_strerror) strerror = zip_strerror;
  decltype(&zip_fopen) fopen = zip_fopen;
  decltype(&zip_fread) fread = zip_fread;
  decltype(&zip_fclose) fclose = zip_fclose;
  decltype(&zip_file_strerror) file_strerror = zip_file_strerror;
  decltype(&zip_file_add) file_add = zip_file_add;
  decltype(&zip_set_file_compression) set_file_compression = zip_set_file_compression;
  decltype(&zip_source_buffer) source_buffer = zip_source_buffer;
  decltype(&zip_source_buffer_create) source_buffer_create = zip_source_buffer_create;
  decltype(&zip_source_keep) source_keep = zip_source_keep;
  decltype(&zip_source_open) source_open = zip_source_open;
  decltype(&zip_source_read) source_read = zip_source_read;
  decltype(&zip_source_filep) source_filep = zip_source_filep;
  decltype(&zip_source_free) source_free = zip_source_free;
};

MIEN_MODULE_ENTRY const Libzip* mien_libzip();

}  // namespace mien
