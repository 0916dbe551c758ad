# Sources and compiler flags. The Makefile drives this file, and installs what it leaves in the
# folders lib/, extension/ and include/ of the build directory.
cmake_minimum_required(VERSION 3.18)
project(mvrewrite LANGUAGES CXX)

set(PG_CONFIG pg_config CACHE STRING "The pg_config of the server to build for")
option(WERROR "Treat warnings as errors" OFF)
option(TESTS "Offer the targets plugins, unit_tests and bench_driver" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_SHARED_MODULE_PREFIX "")
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)
add_compile_options(-O2 -g -Wall -Wextra -fwrapv -fno-strict-aliasing $<$<BOOL:${WERROR}>:-Werror>)

# Only directories come from pg_config: its flags belong to the compiler that built the server.
function(pg_config variable option)
    execute_process(COMMAND ${PG_CONFIG} ${option} OUTPUT_VARIABLE value RESULT_VARIABLE failed
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failed)
        message(FATAL_ERROR "could not run ${PG_CONFIG}; set PG_CONFIG to the server's pg_config")
    endif()
    set(${variable} ${value} PARENT_SCOPE)
endfunction()
pg_config(server_headers --includedir-server)
pg_config(client_headers --includedir)
pg_config(client_libraries --libdir)

find_path(BOOST_HEADERS boost/container/small_vector.hpp)
if(NOT BOOST_HEADERS)
    message(FATAL_ERROR "Boost's headers are missing; on Debian, run test/tools/install-packages build")
endif()

# conda-forge's headers ask for an xlocale.h that glibc no longer has.
file(CONFIGURE OUTPUT shim/xlocale.h CONTENT "#include <locale.h>\n")

# What all code inside a backend is compiled with. Errors there are longjmps, which would skip
# unwinding and leave the guard of a static locked.
add_library(backend INTERFACE)
target_include_directories(backend SYSTEM INTERFACE ${server_headers} ${BOOST_HEADERS})
target_compile_definitions(backend INTERFACE _GNU_SOURCE)
target_compile_options(backend INTERFACE
    -fno-exceptions -fno-rtti -fno-threadsafe-statics -fvisibility=hidden -fno-plt
    "SHELL:-idirafter ${CMAKE_BINARY_DIR}/shim" "SHELL:-idirafter ${client_headers}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(mvrewrite MODULE ${sources})
target_include_directories(mvrewrite PRIVATE src src/plugin/include)
target_link_libraries(mvrewrite PRIVATE backend)
# Keeps the few variables that every statement reads on one page, away from the large arrays.
target_link_options(mvrewrite PRIVATE LINKER:--sort-section=alignment)
set_target_properties(mvrewrite PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib)
add_custom_command(TARGET mvrewrite POST_BUILD VERBATIM
    COMMAND ${CMAKE_SOURCE_DIR}/test/tools/check-symbols $<TARGET_FILE:mvrewrite> ${CMAKE_BINARY_DIR})

file(STRINGS mvrewrite.control version REGEX "^default_version")
string(REGEX MATCH "[0-9.]+" version "${version}")
file(GLOB script_parts CONFIGURE_DEPENDS sql/install/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script_parts})
set(script "\\echo Use \"CREATE EXTENSION mvrewrite\" to load this file. \\quit\n")
foreach(part IN LISTS script_parts)
    file(READ ${part} text)
    string(APPEND script "\n${text}")
endforeach()
file(CONFIGURE OUTPUT extension/mvrewrite--${version}.sql CONTENT "@script@" @ONLY)
configure_file(mvrewrite.control extension/mvrewrite.control COPYONLY)

set(public_dir ${CMAKE_SOURCE_DIR}/src/plugin/include)
file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE ${public_dir} ${public_dir}/mvrewrite/*.h)
foreach(header IN LISTS public_headers)
    configure_file(${public_dir}/${header} include/extension/${header} COPYONLY)
endforeach()

if(NOT TESTS)
    return()
endif()

# A library for each folder of test/plugins. They see the installed headers and nothing of src/.
add_custom_target(plugins)
file(GLOB plugin_sources CONFIGURE_DEPENDS test/plugins/*/*.cpp)
foreach(source IN LISTS plugin_sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    set(plugin plugin_${name})
    if(NOT TARGET ${plugin})
        add_library(${plugin} MODULE EXCLUDE_FROM_ALL)
        target_include_directories(${plugin} PRIVATE
            ${CMAKE_BINARY_DIR}/include ${CMAKE_BINARY_DIR}/include/extension)
        target_link_directories(${plugin} PRIVATE ${client_libraries})
        target_link_libraries(${plugin} PRIVATE backend -Wl,--as-needed pq)
        set_target_properties(${plugin} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY plugins)
        add_dependencies(plugins ${plugin})
    endif()
    target_sources(${plugin} PRIVATE ${source})
endforeach()

add_executable(bench_driver EXCLUDE_FROM_ALL test/bench/driver.cpp)
target_include_directories(bench_driver SYSTEM PRIVATE ${client_headers})
target_link_directories(bench_driver PRIVATE ${client_libraries})
target_link_libraries(bench_driver PRIVATE pq -pthread)

# A program for each file of test/unit.
find_package(GTest QUIET)
if(NOT GTest_FOUND)
    return()
endif()
add_custom_target(unit_tests)
file(GLOB unit_sources CONFIGURE_DEPENDS test/unit/*_test.cpp)
foreach(source IN LISTS unit_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_include_directories(${name} PRIVATE src src/plugin/include)
    target_include_directories(${name} SYSTEM PRIVATE ${server_headers} ${BOOST_HEADERS})
    target_compile_options(${name} PRIVATE -O1 -g1 "SHELL:-idirafter ${CMAKE_BINARY_DIR}/shim")
    target_link_libraries(${name} PRIVATE GTest::gtest_main)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
    add_dependencies(unit_tests ${name})
endforeach()
