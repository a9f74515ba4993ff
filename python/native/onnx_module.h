// The ONNX index, as snugfit._core offers it to snugfit/onnx/_index.py.
#pragma once

#include <nanobind/nanobind.h>

namespace snugfit::python {

void define_onnx(nanobind::module_& module);

}  // namespace snugfit::python
