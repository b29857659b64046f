file(GLOB program_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(program ${program_sources})
set_target_properties(program PROPERTIES OUTPUT_NAME sceneprior)
target_link_libraries(program PRIVATE sceneprior::sceneprior fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
set_property(SOURCE cli/python.cpp PROPERTY COMPILE_DEFINITIONS
             SCENEPRIOR_BUILD_PYTHON="${Python_EXECUTABLE}" SCENEPRIOR_PACKAGES="${SCENEPRIOR_PACKAGES}")
# Parsing a command line needs no optimising, and this file is the slowest to compile.
set_property(SOURCE cli/main.cpp PROPERTY COMPILE_OPTIONS -O0)

add_custom_target(product DEPENDS program)
