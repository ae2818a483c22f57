find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# For resource_path("tests/data/...").
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${CMAKE_CURRENT_BINARY_DIR}/data SYMBOLIC)

# One program for each folder of unit/, named after the layer that it tests.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(layer ${folders})
  if(NOT TARGET mien_${layer})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.cpp)
  if(MIEN_SANITIZE)
    list(FILTER sources EXCLUDE REGEX "/allocation_test.cpp$")  # it replaces operator new, as the sanitizers do
  endif()
  add_executable(test_${layer} ${sources})
  target_include_directories(test_${layer} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(test_${layer} PRIVATE -O0)
  target_link_libraries(test_${layer} PRIVATE mien_${layer} GTest::gtest_main GTest::gmock rapidcheck)
  set_target_properties(test_${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${layer} COMMAND test_${layer})
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)  # the property tests' cases
endforeach()

add_subdirectory(fuzz)

if(TARGET test_train)
  add_library(mock_device OBJECT support/torch/mock_device.cpp)
  target_include_directories(mock_device PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(mock_device SYSTEM PRIVATE $<TARGET_PROPERTY:mien_torch,INCLUDE_DIRECTORIES>)
  target_compile_options(mock_device PRIVATE -O0)
  target_link_libraries(test_train PRIVATE mock_device)
endif()
