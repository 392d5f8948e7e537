add_executable(bdeck
    bdeck/action_commands.cpp
    bdeck/arguments/completion.cpp
    bdeck/arguments/job_arguments.cpp
    bdeck/arguments/launch_arguments.cpp
    bdeck/arguments/manual.cpp
    bdeck/arguments/parsing.cpp
    bdeck/arguments/profile_arguments.cpp
    bdeck/detail_commands.cpp
    bdeck/invocation.cpp
    bdeck/list_commands.cpp
    bdeck/logs_command.cpp
    bdeck/main.cpp
    bdeck/output.cpp
    bdeck/pool_commands.cpp
    bdeck/profile_commands.cpp
    bdeck/sharing_commands.cpp
    bdeck/shell_command.cpp
    bdeck/submit_command.cpp
    bdeck/terminal_prompter.cpp
    bdeck/validate_command.cpp
    bdeck/wait_command.cpp
)
target_link_libraries(bdeck PRIVATE backend CLI11::CLI11)
target_precompile_headers(bdeck PRIVATE ../profiles/precompiled.h)

# The package for Octave's prompt, where it finds bdeck as it does once installed.
set(octave_package ${PROJECT_SOURCE_DIR}/resources/octave)
file(GLOB_RECURSE octave_files CONFIGURE_DEPENDS RELATIVE ${octave_package} ${octave_package}/*.m)
foreach(file ${octave_files})
    configure_file(${octave_package}/${file} ${PROJECT_BINARY_DIR}/share/batchdeck/octave/${file} COPYONLY)
endforeach()

foreach(helper askpass callbacks)
    add_executable(batchdeck-${helper} ${helper}/main.cpp)
    target_link_libraries(batchdeck-${helper} PRIVATE backend)
    set_target_properties(batchdeck-${helper} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
    add_dependencies(bdeck batchdeck-${helper})
endforeach()

if(BATCHDECK_WINDOW)
    add_executable(batchdeck batchdeck/main.cpp)
    target_link_libraries(batchdeck PRIVATE ui)
    add_dependencies(batchdeck batchdeck-askpass batchdeck-callbacks)
endif()
