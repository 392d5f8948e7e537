# Functions for the static libraries that form the layers of docs/architecture.md.

# list_sources(VARIABLE DIRECTORY): all .cpp files below DIRECTORY.
function(list_sources variable directory)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# use_core_headers(TARGET): shares the precompiled header of core.
function(use_core_headers target)
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        target_precompile_headers(${target} REUSE_FROM core)
    endif()
endfunction()

# add_layer(DIRECTORY [PUBLIC|PRIVATE LIBRARY...]...): a target with the directory's name, which links the layer that
# was added before it. .ci/lint reads the order from layers.txt, and rejects an include of a later layer.
function(add_layer directory)
    cmake_path(GET directory FILENAME name)
    list_sources(sources ${directory})
    add_library(${name} STATIC ${sources})
    get_property(earlier GLOBAL PROPERTY LAST_LAYER)
    set_property(GLOBAL PROPERTY LAST_LAYER ${name})
    target_link_libraries(${name} PUBLIC ${earlier} ${ARGN})
    if(earlier)
        use_core_headers(${name})
        file(APPEND ${PROJECT_BINARY_DIR}/layers.txt "${directory}\n")
    else()
        target_precompile_headers(${name} PRIVATE ${directory}/precompiled.h)
        file(WRITE ${PROJECT_BINARY_DIR}/layers.txt "${directory}\n")
    endif()
endfunction()
