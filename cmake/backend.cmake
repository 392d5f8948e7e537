# The layers below the window and bdeck, from the lowest.
add_layer(core Qt6::Core Threads::Threads PRIVATE PkgConfig::yamlcpp)
add_layer(backend/model)
add_layer(backend/platform)
add_layer(backend/octave)
add_layer(backend/schedulers)
add_layer(backend/profiles PRIVATE PkgConfig::yamlcpp)
add_layer(backend/formats)
add_layer(backend/ssh PRIVATE PkgConfig::libssh)
add_layer(backend/remote PRIVATE PkgConfig::libarchive PkgConfig::xxhash)
add_layer(backend/store PRIVATE PkgConfig::sqlite)
add_layer(backend/results PRIVATE PkgConfig::libarchive)
add_layer(backend/tracking)
add_layer(backend/launch)
add_layer(backend/importers PRIVATE PkgConfig::libarchive)
add_layer(backend/services PRIVATE PkgConfig::libarchive PkgConfig::libssh PkgConfig::sqlite)
add_layer(backend/presentation)
set_target_properties(tracking PROPERTIES AUTOMOC ON)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB cluster_files CONFIGURE_DEPENDS ${resources}/shell/*.sh ${resources}/powershell/*.ps1
    ${resources}/job/*.* ${resources}/labs/*.m ${resources}/labs/*/*.m ${resources}/examples/*/*.*
    ${resources}/migrations/*.sql)
qt_add_resources(model backend_resources PREFIX / BASE ${resources} FILES ${cluster_files})

# Clusters build the pool's runner from this copy. The target is for the compiler's warnings, the linter and the benchmark.
file(GLOB runner_files CONFIGURE_DEPENDS backend/runner/*.cpp backend/runner/*.h)
qt_add_resources(model runner_resources PREFIX / BASE backend FILES ${runner_files})
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
    add_library(runner STATIC EXCLUDE_FROM_ALL ${runner_files})
    set_target_properties(runner PROPERTIES CXX_STANDARD 17)
    # The benchmark has a main of its own.
    set_source_files_properties(backend/runner/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(runner PUBLIC MPI::MPI_CXX)
endif()
