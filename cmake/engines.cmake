# The two engines differ only in their kernels, so everything else is compiled once for both.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp)
file(GLOB cold_sources CONFIGURE_DEPENDS bindings/embind/*.cpp src/wiring/*.cpp src/experiments/*.cpp)
set(shared_sources ${core_sources})
list(REMOVE_ITEM shared_sources ${kernel_sources} ${cold_sources})
set_source_files_properties(src/graph/runner.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-unroll-loops" SKIP_PRECOMPILE_HEADERS ON)
# LLVM's own order of a tile's sums needs more registers than V8 has; the source's order does not.
set_source_files_properties(src/kernels/product.cpp PROPERTIES COMPILE_OPTIONS "-mllvm;-pre-RA-sched=source")

# wasm-opt would inline a kernel into its one caller, and V8 moves to optimised code only between calls.
add_link_options(-sMODULARIZE -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=20)
add_custom_target(bench)

set(options_template ${CMAKE_SOURCE_DIR}/bindings/embind/options.ts.in)
add_custom_command(OUTPUT options.ts DEPENDS ${options_template} src/model/options.def
  COMMAND ${CMAKE_CXX_COMPILER} -E -P -x c++ -I${CMAKE_SOURCE_DIR}/src ${options_template} -o options.ts)
add_custom_target(options DEPENDS options.ts)

function(add_engine name family environment)
  add_library(kernels-${name} STATIC EXCLUDE_FROM_ALL ${kernel_sources})
  target_link_libraries(kernels-${name} PUBLIC ${family})
  target_compile_options(kernels-${name} PUBLIC ${ARGN})

  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE shared-${family} cold-${family} kernels-${name} embind)
  target_link_options(${name} PRIVATE
    -sEXPORT_NAME=createEngine -sFILESYSTEM=0
    # No eval, for strict content security policies.
    -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
    # The module hands over the binary itself, so the glue needs no Node branch, on which bundlers stumble.
    -sENVIRONMENT=${environment} -sINCOMING_MODULE_JS_API=instantiateWasm
    # Room beyond the 2 GiB limit for fragmentation; small steps, because the memory never shrinks.
    -sMAXIMUM_MEMORY=4GB -sINITIAL_MEMORY=4MB -sMEMORY_GROWTH_GEOMETRIC_STEP=0.03)
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DGLUE=$<TARGET_FILE:${name}> -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/export_glue.cmake)
endfunction()

# The target `${family}-engines` builds both engines with the flags of the library `${family}`.
function(add_family family prefix environment)
  target_link_libraries(${family} INTERFACE normlab_headers)
  foreach(part shared cold)
    add_library(${part}-${family} OBJECT EXCLUDE_FROM_ALL ${${part}_sources})
    target_link_libraries(${part}-${family} PUBLIC ${family})
    compile_by_folder(${part}-${family})
  endforeach()
  # Off the hot path, size counts for more than speed, since the engines travel inside the widget.
  target_compile_options(shared-${family} PRIVATE -Os)
  target_compile_options(cold-${family} PRIVATE -Oz)
  add_engine(${prefix}simd ${family} ${environment})
  add_engine(${prefix}relaxed-simd ${family} ${environment} -mrelaxed-simd)
  add_custom_target(${family}-engines DEPENDS options ${prefix}simd ${prefix}relaxed-simd)
endfunction()

add_library(plain INTERFACE)
add_family(plain "" web)
set(pack_script ${CMAKE_CURRENT_LIST_DIR}/pack_engines.cmake)
add_custom_command(OUTPUT engines.xz DEPENDS simd relaxed-simd ${pack_script} COMMAND ${CMAKE_COMMAND} -P ${pack_script})
add_custom_target(packed-engines DEPENDS engines.xz)
add_dependencies(plain-engines packed-engines)

# Shared memory and atomics, without pthreads: their workers load the glue from a URL of its own, which bundles and
# workers made from a Blob lack. bindings/js/engine/threads.ts starts ours.
add_library(threaded INTERFACE)
target_compile_definitions(threaded INTERFACE NORMLAB_THREADS)
target_compile_options(threaded INTERFACE -matomics -mbulk-memory)
target_link_options(threaded INTERFACE -sSHARED_MEMORY -sIMPORTED_MEMORY -Wno-pthreads-mem-growth)
add_family(threaded threaded- web,worker)

foreach(name simd relaxed-simd)
  add_executable(product-bench-${name} EXCLUDE_FROM_ALL tests/bench/product_bench.cpp)
  target_link_libraries(product-bench-${name} PRIVATE kernels-${name})
  target_link_options(product-bench-${name} PRIVATE -sEXPORT_ES6 -sENVIRONMENT=node)
  add_dependencies(bench product-bench-${name})
endforeach()
