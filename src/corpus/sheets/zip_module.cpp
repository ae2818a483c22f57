#include "corpus/sheets/zip_module.h"

namespace mien {

const Libzip* mien_libzip() {
  static const Libzip functions;
  return &functions;
}

}  // namespace mien
