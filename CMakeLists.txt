cmake_minimum_required(VERSION 4.4)
project(Batchdeck VERSION 1.0.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Batchdeck needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
        "Delete the build folder, and name a newer one in CXX.")
endif()

option(BATCHDECK_WINDOW "Build the window as well as bdeck" ON)
option(BATCHDECK_TESTS "Offer the target tests" OFF)
option(BATCHDECK_WERROR "Treat compiler warnings as errors" OFF)
set(BATCHDECK_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and the scan would read every file twice
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # or the linter would have to build the libraries, only to run moc
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(yamlcpp REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.35)
pkg_check_modules(libssh REQUIRED IMPORTED_TARGET libssh>=0.10)

find_program(CCACHE ccache)
if(CCACHE)
    # Without the sloppiness, ccache refuses every file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(QT_NO_KEYWORDS BATCHDECK_VERSION="${PROJECT_VERSION}")
# Aggregates leave trailing members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${BATCHDECK_WERROR}>:-Werror>)
if(BATCHDECK_SANITIZE)
    add_compile_options(-fsanitize=${BATCHDECK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${BATCHDECK_SANITIZE})
else()
    add_link_options(-static-libstdc++) # Debian 12's is older than the compiler's
endif()

include(cmake/layers.cmake)
include(cmake/backend.cmake)
if(BATCHDECK_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Charts DBus Svg Widgets)
    find_package(Qt6Keychain REQUIRED)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)

# Only the target "tests" builds these.
if(BATCHDECK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
