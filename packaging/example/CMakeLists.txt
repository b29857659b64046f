cmake_minimum_required(VERSION 3.20)
project(example CXX)

find_package(sceneprior REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE sceneprior::sceneprior)
