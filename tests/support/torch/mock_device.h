#pragma once

namespace mien {

// A libtorch device that computes on the CPU but keeps a GPU's rules: an operation throws when it is given
// tensors of both, and the host cannot read its memory. It borrows the name of hardware that no build has.
inline constexpr const char* kMockDevice = "ipu:0";

// How often a GPU would have made the host wait so far.
int mock_device_waits();

}  // namespace mien
