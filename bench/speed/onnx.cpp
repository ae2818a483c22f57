#include "onnx.h"

#include <dlfcn.h>

#include <cstdlib>
#include <functional>
#include <numeric>

#include "base/error.h"

namespace mien::bench::onnx {
namespace {

// The wheel has no header. These are places in the OrtApi table of onnxruntime_c_api.h, which only ever grows
// at its end.
enum Function {
  kGetErrorMessage = 2,
  kCreateEnv = 3,
  kCreateSession = 7,
  kRun = 9,
  kCreateSessionOptions = 10,
  kSetSessionGraphOptimizationLevel = 23,
  kSetIntraOpNumThreads = 24,
  kCreateTensorWithDataAsOrtValue = 49,
  kCreateCpuMemoryInfo = 69,
  kReleaseSession = 95,
  kReleaseValue = 96,
};
constexpr std::uint32_t kApiVersion = 16;
constexpr int kLogErrors = 3;
constexpr int kAllOptimisations = 99;
constexpr int kArenaAllocator = 1;
constexpr int kDefaultMemory = 0;
constexpr int kFloat = 1;
constexpr int kInt64 = 7;

struct ApiBase {
  void* const* (*get_api)(std::uint32_t version);
};

// It lives as long as the process.
struct {
  void* const* api = nullptr;
  void* environment = nullptr;
  void* options = nullptr;
  void* memory = nullptr;
} runtime;

template <class Result, class... Arguments>
Result call(Function function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(runtime.api[function])(arguments...);
}

template <class... Arguments>
void checked(Function function, Arguments... arguments) {
  if (void* status = call<void*>(function, arguments...)) {
    throw Error("ONNX Runtime: {}", call<const char*>(kGetErrorMessage, status));
  }
}

template <class T>
Value view_as(int type, T* values, std::initializer_list<std::int64_t> shape) {
  const std::size_t bytes = std::accumulate(shape.begin(), shape.end(), sizeof(T), std::multiplies<>());
  void* value = nullptr;
  checked(kCreateTensorWithDataAsOrtValue, runtime.memory, values, bytes, shape.begin(), shape.size(), type,
          &value);
  return adopt(value);
}

}  // namespace

void load_library(const std::string& path) {
  setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* entry = library ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (!entry) throw Error("cannot load ONNX Runtime: {}", dlerror());
  runtime.api = reinterpret_cast<const ApiBase* (*)()>(entry)()->get_api(kApiVersion);
  if (!runtime.api) throw Error("{} is older than ONNX Runtime 1.{}", path, kApiVersion);
  checked(kCreateEnv, kLogErrors, "bench_speed", &runtime.environment);
  checked(kCreateSessionOptions, &runtime.options);
  checked(kSetSessionGraphOptimizationLevel, runtime.options, kAllOptimisations);
  checked(kSetIntraOpNumThreads, runtime.options, 1);
  checked(kCreateCpuMemoryInfo, kArenaAllocator, kDefaultMemory, &runtime.memory);
}

Value view(float* values, std::initializer_list<std::int64_t> shape) {
  return view_as(kFloat, values, shape);
}

Value view(std::int64_t* values, std::initializer_list<std::int64_t> shape) {
  return view_as(kInt64, values, shape);
}

Value adopt(void* output) {
  return {output, [](void* value) { call<void>(kReleaseValue, value); }};
}

Session::Session(const std::string& path, std::vector<const char*> inputs, std::vector<const char*> outputs)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
  void* session = nullptr;
  checked(kCreateSession, runtime.environment, path.c_str(), runtime.options, &session);
  session_.reset(session, [](void* finished) { call<void>(kReleaseSession, finished); });
}

void Session::run(void* const* inputs, void** outputs) const {
  checked(kRun, session_.get(), nullptr, inputs_.data(), inputs, inputs_.size(), outputs_.data(),
          outputs_.size(), outputs);
}

}  // namespace mien::bench::onnx
