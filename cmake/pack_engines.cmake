# The engines differ only in their kernels, so in one xz file the second costs little. The widget carries this file.
execute_process(COMMAND ${CMAKE_COMMAND} -E cat relaxed-simd.wasm simd.wasm OUTPUT_FILE both COMMAND_ERROR_IS_FATAL ANY)
file(ARCHIVE_CREATE OUTPUT engines.xz PATHS both FORMAT raw COMPRESSION XZ COMPRESSION_LEVEL 6)
