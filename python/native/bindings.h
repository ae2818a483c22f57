#pragma once

#include <nanobind/nanobind.h>

namespace mien::python {

void bind_classifier(nanobind::module_& module);
void bind_performer(nanobind::module_& module);
void bind_conversation(nanobind::module_& module);

}  // namespace mien::python
