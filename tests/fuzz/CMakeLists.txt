# libFuzzer needs Clang, so the parsers are compiled again with it. What they call comes from the ordinary libraries.
find_program(CLANG clang++-22)
file(GLOB parsers RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/pipeline/io/scan/*.cpp)
list(FILTER parsers EXCLUDE REGEX e57)
list(APPEND parsers tests/fuzz/fuzzer.cpp pipeline/io/table/read_table.cpp pipeline/io/table/write_table.cpp
     pipeline/io/image/netpbm.cpp pipeline/io/image/exif.cpp pipeline/io/image/tiff.cpp pipeline/io/image/read_image.cpp
     pipeline/core/image.cpp pipeline/core/table.cpp pipeline/prior/distribution.cpp)
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compilers)
set(prefix ${compilers}/..)
set(flags -std=c++20 -O1 -g1 -w --target=${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu -fno-sanitize-recover=all
    -fsanitize=fuzzer,address,undefined -fno-sanitize=function,vptr
    -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/pipeline -I${prefix}/include -I${prefix}/include/liblzf -I${prefix}/include/Imath)
foreach(source ${parsers})
  string(MAKE_C_IDENTIFIER ${source} object)
  add_custom_command(OUTPUT ${object}.o DEPFILE ${object}.d DEPENDS ${PROJECT_SOURCE_DIR}/${source}
                     COMMAND ${CLANG} ${flags} -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}.o)
  list(APPEND objects ${object}.o)
endforeach()
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/bin/fuzzer DEPENDS ${objects} sceneprior_io
  COMMAND ${CLANG} ${flags} ${objects} -L${PROJECT_BINARY_DIR}/lib -L${prefix}/lib -Wl,-rpath,${PROJECT_BINARY_DIR}/lib:${prefix}/lib,-rpath-link,${prefix}/lib
          -lsceneprior_io -lsceneprior_prior -lsceneprior_core -lfmt -llzf -llazperf -ltiff -lImath -o ${PROJECT_BINARY_DIR}/bin/fuzzer)
add_custom_target(fuzzer DEPENDS ${PROJECT_BINARY_DIR}/bin/fuzzer)

# Never built: it tells the linter how the target's source is compiled.
add_library(fuzzer_source OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer_source PRIVATE sceneprior::sceneprior)
target_include_directories(fuzzer_source PRIVATE ${PROJECT_SOURCE_DIR}/pipeline)
