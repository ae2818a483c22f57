// Between Python's values and the API's.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mien::python {

namespace nb = nanobind;

// The UTF-8 of a str, valid for as long as that is. An error names the `position` of one among many.
std::string_view text_of(nb::handle text, std::optional<std::size_t> position = {});
// A str that names a file or the like. It may hold undecodable bytes, as os.fsdecode() leaves them.
std::string name_of(nb::handle name, const char* what);

// Bytes that are not UTF-8, as in a message about a file, become escapes.
nb::str to_str(std::string_view text);
nb::tuple to_tuple(const std::vector<std::string>& texts);

// An instance of one of the NamedTuples in _records.py, made without running any Python code.
nb::object to_record(const char* type, const nb::tuple& fields);
template <class... Fields>
nb::object record(const char* type, const Fields&... fields) {
  return to_record(type, nb::make_tuple(fields...));
}

// Fills an options struct from keyword arguments. One that is absent or None leaves its default.
class Options {
 public:
  explicit Options(nb::dict values) : values_(std::move(values)) {}

  template <class Value>
  void read(const char* name, Value& value) const {
    if (const nb::object given = find(name); !given.is_none()) convert(given, name, value);
  }
  nb::object find(const char* name) const { return values_.get(name, nb::none()); }

 private:
  static void convert(nb::handle given, const char* name, std::string& value);
  static void convert(nb::handle given, const char* name, std::vector<std::string>& value);
  static void convert(nb::handle given, const char* name, bool& value);
  static void convert(nb::handle given, const char* name, int& value);
  static void convert(nb::handle given, const char* name, double& value);
  template <class Value>
  static void convert(nb::handle given, const char* name, std::optional<Value>& value) {
    convert(given, name, value.emplace());
  }

  nb::dict values_;
};

// Once, when the module is imported. It also turns the API's exceptions into mien.Error and mien.UsageError.
void import_python_types();

}  // namespace mien::python
