#include "support/torch/mock_device.h"

#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>

#include <atomic>
#include <set>

namespace mien {
namespace {

constexpr c10::DeviceType kType = c10::DeviceType::IPU;
std::atomic<int> waits = 0;

bool is_mock(const at::Tensor& tensor) { return tensor.defined() && tensor.device().type() == kType; }

void copy_layout(const at::Tensor& from, c10::TensorImpl& to) {
  to.set_sizes_and_strides(from.sizes(), from.strides());
  to.set_storage_offset(from.storage_offset());
}

at::Tensor view_in(const at::Tensor& like, c10::Storage storage, c10::DispatchKey key) {
  at::Tensor view =
      at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
  copy_layout(like, *view.unsafeGetTensorImpl());
  return view;
}

// The real storage hides behind an address that cannot be read.
c10::Storage hidden(const c10::Storage& real) {
  constexpr std::uintptr_t kUnmapped = 64;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  c10::DataPtr data(reinterpret_cast<void*>(kUnmapped), new c10::Storage(real),
                    [](void* context) { delete static_cast<c10::Storage*>(context); }, {kType, 0});
  return {c10::Storage::use_byte_size_t(), real.nbytes(), std::move(data)};
}

at::Tensor to_mock(const at::Tensor& real) {
  return real.defined() ? view_in(real, hidden(real.storage()), c10::DispatchKey::IPU) : real;
}

at::Tensor to_real(const at::Tensor& tensor) {
  if (!is_mock(tensor)) return tensor;
  return view_in(tensor, *static_cast<c10::Storage*>(tensor.storage().data_ptr().get_context()),
                 c10::DispatchKey::CPU);
}

template <class Change>
c10::IValue with_tensors(const c10::IValue& value, const Change& change) {
  if (value.isTensor()) return change(value.toTensor());
  if (!value.isTensorList()) return value;
  std::vector<at::Tensor> tensors = value.toTensorVector();
  for (at::Tensor& tensor : tensors) tensor = change(tensor);
  return tensors;
}

void run_on_cpu(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = operation.schema();
  static const std::set<std::string> waiting = {"aten::_local_scalar_dense", "aten::masked_select",
                                                "aten::nonzero", "aten::equal"};
  waits += waiting.count(schema.name());
  const std::size_t first = stack->size() - schema.arguments().size();
  std::vector<std::pair<at::Tensor, at::Tensor>> written;  // each with its real tensor
  for (std::size_t index = 0; index < schema.arguments().size(); ++index) {
    c10::IValue& value = (*stack)[first + index];
    const c10::AliasInfo* alias = schema.arguments()[index].alias_info();
    if (value.isDevice()) value = c10::Device(at::kCPU);
    value = with_tensors(value, [&](const at::Tensor& tensor) {
      TORCH_CHECK(!tensor.defined() || is_mock(tensor) || tensor.dim() == 0, schema.name(),
                  " got a tensor that is still on the CPU");
      at::Tensor real = to_real(tensor);
      if (alias && alias->isWrite()) written.emplace_back(tensor, real);
      return real;
    });
  }
  {
    const at::AutoDispatchBelowADInplaceOrView without_autograd;
    operation.callBoxed(stack);
  }
  for (const auto& [mock, real] : written) {  // it may have been resized
    mock.storage().unsafeGetStorageImpl()->set_nbytes(real.storage().nbytes());
    copy_layout(real, *mock.unsafeGetTensorImpl());
  }
  for (std::size_t index = first; index < stack->size(); ++index) {
    (*stack)[index] = with_tensors((*stack)[index], [&](const at::Tensor& result) {
      for (const auto& [mock, real] : written) {
        if (real.is_same(result)) return mock;
      }
      return to_mock(result);
    });
  }
}

at::Tensor copy(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  waits += is_mock(from) != is_mock(to) && (is_mock(from) || !non_blocking);
  const at::AutoDispatchBelowADInplaceOrView without_autograd;
  to_real(to).copy_(to_real(from));
  return to;
}

TORCH_LIBRARY_IMPL(_, IPU, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>());
}
TORCH_LIBRARY_IMPL(aten, IPU, library) { library.impl("_copy_from", copy); }

const c10::impl::DeviceGuardImplRegistrar guard(kType, new c10::impl::NoOpDeviceGuardImpl<kType>);

}  // namespace

int mock_device_waits() { return waits; }

}  // namespace mien
