# spv_add_module(NAME SOURCE... [TARGET vulkan] [ENTRIES name...] [INCLUDE_DIRECTORIES folder...]
#                [COMPILE_OPTIONS clang's flag...] [OPTIONS spv-compile's flag...])
#
# Builds NAME.spv, its reflection NAME.json, and NAME.h with its words, from sources in C and C++. A target that links to NAME
# can include that header. docs/cpp.md is the manual.

# This file is in driver/cmake of a checkout, and in lib/cmake/SpvInfer of the archive.
find_path(SPV_INCLUDE_DIR spv.h HINTS "${CMAKE_CURRENT_LIST_DIR}/../include" "${CMAKE_CURRENT_LIST_DIR}/../../../include" REQUIRED)
find_program(SPV_COMPILE spv-compile HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../target/release" REQUIRED)
find_program(SPV_CLANG NAMES clang-22 clang REQUIRED)

function(spv_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" TARGET "ENTRIES;INCLUDE_DIRECTORIES;COMPILE_OPTIONS;OPTIONS")
  if(NOT given_TARGET)
    set(given_TARGET vulkan)
  endif()
  # Debug info gives the layouts of arguments. Vectors for the CPU, and fusing that only some CPUs do, are of no use.
  set(flags -O2 -g -fno-discard-value-names -fno-exceptions -fconvergent-functions -fno-math-errno
      -ffp-contract=off -fno-vectorize -fno-slp-vectorize)
  foreach(folder IN LISTS SPV_INCLUDE_DIR given_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND flags -I "${folder}")
  endforeach()

  set(modules)
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    list(LENGTH modules number)
    set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/${name}.${number}.bc")
    add_custom_command(
      OUTPUT "${bitcode}"
      COMMAND "${SPV_CLANG}" ${flags} ${given_COMPILE_OPTIONS} -c -emit-llvm -MD -MF "${bitcode}.d" "${source}" -o "${bitcode}"
      DEPENDS "${source}"
      DEPFILE "${bitcode}.d"
      VERBATIM)
    list(APPEND modules "${bitcode}")
  endforeach()

  list(TRANSFORM given_ENTRIES PREPEND --entry=)
  set(compile "${SPV_COMPILE}" ${modules} --target ${given_TARGET} ${given_ENTRIES} ${given_OPTIONS})
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(
    OUTPUT "${stem}.spv" "${stem}.json" "${stem}.h"
    COMMAND ${compile} --reflect "${stem}.json" -o "${stem}.spv"
    COMMAND ${compile} --emit header -o "${stem}.h"
    DEPENDS ${modules} "${SPV_COMPILE}"
    VERBATIM)
  add_custom_target(${name}.built ALL DEPENDS "${stem}.spv")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}.built)
  target_include_directories(${name} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
