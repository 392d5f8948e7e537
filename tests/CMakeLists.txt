find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_AUTOMOC ON)
set(BATCHDECK_TEST_FILTER "." CACHE STRING "Only tests whose DIRECTORY/NAME matches this regular expression are built")

# Tests wait for other programs, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(pam_push MODULE EXCLUDE_FROM_ALL cluster/pam_push.cpp)
target_link_libraries(pam_push PRIVATE pam)
# sshd loads it, and sshd has no sanitizer.
target_compile_options(pam_push PRIVATE -fno-sanitize=all)
target_link_options(pam_push PRIVATE -fno-sanitize=all)

add_library(test_support STATIC EXCLUDE_FROM_ALL
    support/generated_jobs.cpp support/generated_listings.cpp support/cluster.cpp support/local_and_slurm_fixture.cpp
    support/scheduler_fixture.cpp support/relay.cpp support/sandbox.cpp support/scripted_executor.cpp
    support/scripted_slurm.cpp)
target_link_libraries(test_support PUBLIC presentation Qt6::Test)
target_compile_definitions(test_support PUBLIC
    BDECK="$<TARGET_FILE:bdeck>" CLUSTER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/cluster/cluster" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
configure_file(cluster/cached-c++ compiler/cached-c++ COPYONLY)
target_compile_definitions(test_support PUBLIC CACHED_COMPILER="${CMAKE_CURRENT_BINARY_DIR}/compiler/cached-c++")
target_precompile_headers(test_support PRIVATE ../core/precompiled.h support/cluster.h)

add_custom_target(tests DEPENDS pam_push runner)

function(add_test_program name source support)
    add_executable(${name} EXCLUDE_FROM_ALL ${source}.cpp)
    add_dependencies(tests ${name})
    add_dependencies(${name} bdeck)
    target_link_libraries(${name} PRIVATE ${support})
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        target_precompile_headers(${name} REUSE_FROM ${support})
    endif()
endfunction()

# register_test(NAME [CLUSTER] COMMAND ARGUMENT...). With CLUSTER, it gets a cluster of its own, so no test waits for
# another.
function(register_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "CLUSTER;QUICK" "" COMMAND)
    if(test_CLUSTER)
        list(PREPEND test_COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/with-cluster ${CMAKE_CURRENT_BINARY_DIR}/clusters/${name})
    endif()
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set(variables QTEST_FUNCTION_TIMEOUT=900000 CLUSTER_PUSH_MODULE=$<TARGET_FILE:pam_push>
        # Only the backfill scheduler starts a heterogeneous job, and by default it runs every 30 seconds.
        CLUSTER_SCHEDULER_PARAMETERS=bf_interval=1
        # OpenSSH's default takes a tenth of the tests' CPU time.
        CLUSTER_KEY_EXCHANGE=curve25519-sha256)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${variables}")
    if(name MATCHES "parfor|pool_(faults_)?test|hpcpack|results|comparison")
        set_tests_properties(${name} PROPERTIES COST 1) # the longest tests start first
    endif()
    if(test_QUICK)
        set_tests_properties(${name} PROPERTIES LABELS quick)
    endif()
endfunction()

# add_qt_test(DIRECTORY/NAME [CLUSTER | QUICK]). Unit tests and QUICK ones make up `./run tests quick`.
function(add_qt_test source)
    if(NOT source MATCHES "${BATCHDECK_TEST_FILTER}")
        return()
    endif()
    cmake_path(GET source FILENAME name)
    if(source MATCHES "^gui/")
        add_test_program(${name} ${source} window_support)
        set(desktop ${CMAKE_CURRENT_SOURCE_DIR}/gui/in-desktop)
    else()
        add_test_program(${name} ${source} test_support)
    endif()
    if(source MATCHES "^unit/")
        list(APPEND ARGN QUICK)
    endif()
    register_test(${name} ${ARGN} COMMAND ${desktop} $<TARGET_FILE:${name}>)
endfunction()

add_qt_test(unit/import_test)
add_qt_test(unit/job_actions_test)
add_qt_test(unit/launch_formats_test)
add_qt_test(unit/list_test)
add_qt_test(unit/octave_test)
add_qt_test(unit/polling_test)
add_qt_test(unit/pool_formats_test)
add_qt_test(unit/profile_test)
add_qt_test(unit/runner_coordinator_test)
if(TARGET runner_coordinator_test)
    target_link_libraries(runner_coordinator_test PRIVATE runner)
endif()
add_qt_test(unit/scheduler_replies_test)
add_qt_test(unit/scheduler_requests_test)
add_qt_test(unit/slurm_test)
add_qt_test(unit/state_reconciliation_test)
add_qt_test(unit/store_test)
add_qt_test(unit/text_test)
add_qt_test(system/actions_test CLUSTER)
add_qt_test(system/bdeck_login_test CLUSTER)
add_qt_test(system/bdeck_test QUICK)
add_qt_test(system/callbacks_test QUICK)
add_qt_test(system/diagnostics_test CLUSTER)
add_qt_test(system/direct_test QUICK)
add_qt_test(system/docs_test)
add_qt_test(system/fault_test CLUSTER)
add_qt_test(system/isolation_test CLUSTER)
add_qt_test(system/job_settings_test CLUSTER)
add_qt_test(system/labs_nodes_test CLUSTER)
add_qt_test(system/labs_test)
add_qt_test(system/launch_test CLUSTER)
add_qt_test(system/login_test CLUSTER)
add_qt_test(system/monitoring_test CLUSTER)
add_qt_test(system/octave_prompt_test)
add_qt_test(system/octave_results_test CLUSTER)
add_qt_test(system/open_pool_test CLUSTER)
add_qt_test(system/outage_test CLUSTER)
add_qt_test(system/parfor_test)
add_qt_test(system/pool_faults_test CLUSTER)
add_qt_test(system/pool_test CLUSTER)
add_qt_test(system/scheduler_cases_test CLUSTER)
add_qt_test(system/script_comparison_test CLUSTER)
add_qt_test(system/script_jobs_test CLUSTER)
add_qt_test(system/sharing_test QUICK)
add_qt_test(system/site_cases_test CLUSTER)
add_qt_test(system/site_policies_test CLUSTER)
add_qt_test(system/slurm_jobs_test CLUSTER)
add_qt_test(system/stored_formats_test QUICK)
add_qt_test(system/task_results_test CLUSTER)
add_qt_test(system/tasks_test CLUSTER)
add_qt_test(system/transfers_test CLUSTER)
add_qt_test(system/transport_test CLUSTER)
add_qt_test(system/updates_test CLUSTER)
add_qt_test(system/validation_test CLUSTER)

if("system/contract_test" MATCHES "${BATCHDECK_TEST_FILTER}")
    add_test_program(contract_test system/contract_test test_support)
    foreach(scheduler generic gridengine hpcpack htcondor lsf pbs suppz torque)
        register_test(contract_${scheduler} CLUSTER COMMAND env BATCHDECK_SCHEDULER=${scheduler} $<TARGET_FILE:contract_test>)
    endforeach()
endif()

# Only the preset "fuzz" can link it.
add_executable(fuzz EXCLUDE_FROM_ALL bench/fuzz.cpp support/generated_listings.cpp)
target_link_libraries(fuzz PRIVATE schedulers -fsanitize=fuzzer)

if(BATCHDECK_WINDOW)
    add_library(window_support STATIC EXCLUDE_FROM_ALL support/window_driver.cpp)
    target_link_libraries(window_support PUBLIC test_support ui Qt6::DBus)
    target_precompile_headers(window_support PRIVATE ../ui/precompiled.h support/cluster.h support/window_driver.h)
    add_qt_test(gui/cluster_window_test CLUSTER)
    add_qt_test(gui/launcher_window_test CLUSTER)
    add_qt_test(gui/local_window_test QUICK)
    add_qt_test(gui/login_window_test CLUSTER)
    add_qt_test(gui/monitor_window_test)
    add_qt_test(gui/pool_window_test)
    add_dependencies(monitor_window_test batchdeck)
    add_qt_test(system/package_test)

    add_test_program(screenshots gui/screenshots window_support)
    add_executable(fill_queue EXCLUDE_FROM_ALL bench/fill_queue.cpp)
    target_link_libraries(fill_queue PRIVATE slurm)
    add_executable(flood EXCLUDE_FROM_ALL bench/flood.cpp)
    target_link_libraries(flood PRIVATE runner)
    add_executable(bench EXCLUDE_FROM_ALL
        bench/bench.cpp
        bench/connection_bench.cpp
        bench/history_bench.cpp
        bench/launch_bench.cpp
        bench/parsers_bench.cpp
        bench/pool_costs_bench.cpp
        bench/pools_bench.cpp
        bench/queues_bench.cpp
        bench/running_program.cpp
        bench/window_bench.cpp
    )
    target_link_libraries(bench PRIVATE window_support)
    target_compile_options(bench PRIVATE -O1)
    add_dependencies(bench batchdeck fill_queue)
endif()
