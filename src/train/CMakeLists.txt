find_package(ICU REQUIRED COMPONENTS i18n)
# A libtorch with CUDA tries out nvcc, which CMake 3.25.1 cannot ask for C++20. Mien has no CUDA code of its own.
set(CMAKE_CUDA_STANDARD 17)
find_package(Torch REQUIRED)

# Only the files in torch/ see libtorch's headers.
file(GLOB torch_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} torch/*.cpp)
add_library(mien_torch OBJECT ${torch_sources})
target_include_directories(mien_torch PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(mien_torch PRIVATE -O1)
target_link_libraries(mien_torch PRIVATE torch)

# libtorch's NCCL classes change with NCCL's version, so the header must be the one that it was built with.
# PyPI's wheel has that beside it. Without the header, Gloo carries the GPUs' gradients.
if(TARGET torch_cuda)
  get_target_property(cuda_definitions torch_cuda INTERFACE_COMPILE_DEFINITIONS)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${TORCH_INSTALL_PREFIX}/../nvidia/nccl/include
            ${TORCH_INSTALL_PREFIX}/include ${CUDAToolkit_INCLUDE_DIRS})
  if(NCCL_INCLUDE_DIR AND "USE_C10D_NCCL" IN_LIST cuda_definitions)
    # Recent versions have replaced the first NCCL back end with a second.
    if(EXISTS ${TORCH_INSTALL_PREFIX}/include/torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp)
      target_compile_definitions(mien_torch PRIVATE MIEN_NCCL=1)
    else()
      target_compile_definitions(mien_torch PRIVATE MIEN_NCCL=2)
    endif()
    target_include_directories(mien_torch SYSTEM BEFORE PRIVATE ${NCCL_INCLUDE_DIR})
  else()
    message(WARNING "NCCL was not found, so several GPUs will use Gloo, which is slower. Set NCCL_INCLUDE_DIR.")
  endif()
endif()

mien_layer(train EXCLUDE ${torch_sources} USES mien_eval ICU::i18n)
target_link_libraries(mien_train PRIVATE mien_torch $<LINK_ONLY:torch>)
