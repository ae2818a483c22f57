#include "convert.h"

#include <cmath>
#include <stdexcept>

namespace mien::python {
namespace {

// These references are never given up, so that no destructor runs after the interpreter has ended.
nb::handle records;
nb::handle new_tuple;
nb::handle error_type;
nb::handle usage_error_type;

[[noreturn]] void refuse_type(const std::string& what, const char* wanted, nb::handle given) {
  std::string kind = nb::inst_name(given).c_str();
  if (given.is_none()) kind = "None";
  if (PyFloat_Check(given.ptr()) && std::isnan(PyFloat_AsDouble(given.ptr()))) kind = "NaN";
  throw nb::type_error((what + " must be " + wanted + ", not " + kind).c_str());
}

nb::object checked(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    PyErr_SetObject(usage_error_type.ptr(), to_str(error.what()).ptr());
  } catch (const std::runtime_error& error) {
    PyErr_SetObject(error_type.ptr(), to_str(error.what()).ptr());
  }
}

}  // namespace

std::string_view text_of(nb::handle text, std::optional<std::size_t> position) {
  const auto what = [&] {
    return position ? "the text at position " + std::to_string(*position) : "the text";
  };
  if (!nb::isinstance<nb::str>(text)) refuse_type(what(), "a str", text);
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes) return {bytes, static_cast<std::size_t>(size)};
  const nb::python_error error;
  if (!error.matches(PyExc_UnicodeEncodeError)) throw nb::python_error(error);
  const auto index = nb::cast<std::size_t>(error.value().attr("start"));
  throw std::invalid_argument(what() + " is not valid Unicode: it has a lone surrogate at index " +
                              std::to_string(index));
}

std::string name_of(nb::handle name, const char* what) {
  if (!nb::isinstance<nb::str>(name)) refuse_type(what, "a str", name);
  const nb::bytes bytes(checked(PyUnicode_AsEncodedString(name.ptr(), "utf-8", "surrogateescape")));
  std::string value(bytes.c_str(), bytes.size());
  if (value.find('\0') != std::string::npos)
    throw std::invalid_argument(what + std::string(" has a null character"));
  return value;
}

nb::str to_str(std::string_view text) {
  return nb::borrow<nb::str>(
      checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace")));
}

nb::tuple to_tuple(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return nb::tuple(list);
}

nb::object to_record(const char* type, const nb::tuple& fields) {
  return new_tuple(records.attr(type), fields);
}

void Options::convert(nb::handle given, const char* name, std::string& value) {
  value = name_of(given, name);
}

void Options::convert(nb::handle given, const char* name, std::vector<std::string>& value) {
  for (const nb::handle item : nb::cast<nb::list>(given)) value.push_back(name_of(item, name));
}

void Options::convert(nb::handle given, const char* /*name*/, bool& value) { value = bool(nb::bool_(given)); }

void Options::convert(nb::handle given, const char* name, int& value) {
  if (!nb::try_cast(given, value)) refuse_type(name, "an int of 32 bits", given);
}

void Options::convert(nb::handle given, const char* name, double& value) {
  if (!nb::try_cast(given, value)) refuse_type(name, "a number", given);
}

void import_python_types() {
  records = nb::module_::import_("mien._records").release();
  new_tuple = nb::getattr(nb::handle(reinterpret_cast<PyObject*>(&PyTuple_Type)), "__new__").release();
  error_type = nb::getattr(records, "Error").release();
  usage_error_type = nb::getattr(records, "UsageError").release();
  nb::register_exception_translator(translate);
}

}  // namespace mien::python
