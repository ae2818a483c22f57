// mien._native: the public C++ API, in calls that are short or can be interrupted. The package's Python files
// give it its documented shape.
#include <mien/mien.hpp>

#include "bindings.h"
#include "convert.h"
#include "gil.h"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's signature
  using namespace mien::python;
  nb::set_leak_warnings(false);  // what a daemon thread holds is never freed
  import_python_types();
  watch_forks_and_exit();

  module.attr("version") = mien::version();
  module.attr("FRAMES_PER_SECOND") = mien::kFramesPerSecond;
  bind_classifier(module);
  bind_performer(module);
  bind_conversation(module);
}
