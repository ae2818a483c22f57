#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

// As much of ONNX Runtime's C API as the benchmarks need, on the library inside its Python wheel.
namespace mien::bench::onnx {

// Comes before everything else here.
void load_library(const std::string& path);

// An OrtValue.
using Value = std::shared_ptr<void>;

// A tensor over the caller's memory, which must outlive it.
Value view(float* values, std::initializer_list<std::int64_t> shape);
Value view(std::int64_t* values, std::initializer_list<std::int64_t> shape);
// Takes over an output that Session::run() allocated.
Value adopt(void* output);

// A graph with all optimisations, on the calling thread alone.
class Session {
 public:
  Session(const std::string& path, std::vector<const char*> inputs, std::vector<const char*> outputs);
  // OrtValues in the order of the names. An output that is null is allocated.
  void run(void* const* inputs, void** outputs) const;

 private:
  std::shared_ptr<void> session_;
  std::vector<const char*> inputs_;
  std::vector<const char*> outputs_;
};

}  // namespace mien::bench::onnx
