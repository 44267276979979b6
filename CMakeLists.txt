cmake_minimum_required(VERSION 3.25)
project(normlab LANGUAGES CXX)

set(NORMLAB_SANITIZE "" CACHE STRING "Sanitizers for a native build, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/dependencies.cmake)

# Without contraction, only the kernels decide what is fused, so SIMD128 gives the same bits everywhere.
add_compile_options(-Wall -Wextra -Werror=switch -ffp-contract=off)
if(EMSCRIPTEN)
  # Eigen has no WebAssembly back end: it is vectorised through Emscripten's SSE headers.
  add_compile_options(-msimd128 -msse4.2 -fwasm-exceptions)
  # The default stack of 64 KB is too small for Eigen's product.
  add_link_options(-fwasm-exceptions -sSTACK_SIZE=1MB -sALLOW_MEMORY_GROWTH -Wno-version-check)
elseif(NORMLAB_SANITIZE)
  add_compile_options(-fsanitize=${NORMLAB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NORMLAB_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(normlab_headers INTERFACE)
target_include_directories(normlab_headers INTERFACE src)
target_link_libraries(normlab_headers INTERFACE Eigen3::Eigen)
# Parsing Eigen anew for every file would take a third of the build.
target_precompile_headers(normlab_headers INTERFACE <Eigen/Core>)

# Most of a file's time goes on the same templates, so each folder is compiled as one.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    # Only under this name does clang's analyser look into the files that are included.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${name})
  endforeach()
endfunction()

if(EMSCRIPTEN)
  include(cmake/engines.cmake)
else()
  add_library(normlab_core STATIC ${core_sources})
  target_link_libraries(normlab_core PUBLIC normlab_headers)
  target_compile_definitions(normlab_core PUBLIC NORMLAB_THREADS)
  compile_by_folder(normlab_core)

  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/core/*.cpp)
  find_package(Threads REQUIRED)
  add_executable(core_tests ${test_sources})
  target_link_libraries(core_tests PRIVATE normlab_core Catch2::Catch2WithMain Threads::Threads)
  if(NORMLAB_SANITIZE MATCHES address)
    target_compile_definitions(core_tests PRIVATE NORMLAB_SANITIZE)
  endif()
  compile_by_folder(core_tests)
  add_test(NAME core COMMAND core_tests)
endif()
