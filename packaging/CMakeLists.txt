# What is installed. The components are the Debian packages: bdeck needs none of the window's libraries.
include(GNUInstallDirs)
set(id org.batchdeck.Batchdeck)

# install_gzipped(COMPONENT DESTINATION NAME COMMAND...): what the command prints.
function(install_gzipped component destination name)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${component}/${name}.gz)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${component})
    add_custom_command(OUTPUT ${file} COMMAND ${ARGN} | gzip -9n >${file} DEPENDS bdeck changelog batchdeck.1
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    add_custom_target(${component}-${name} ALL DEPENDS ${file})
    install(FILES ${file} DESTINATION ${destination} COMPONENT ${component})
endfunction()

function(install_notices component)
    install(FILES copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${component} COMPONENT ${component})
    install_gzipped(${component} ${CMAKE_INSTALL_DATADIR}/doc/${component} changelog cat changelog)
endfunction()

# bdeck finds its helpers, and the Octave package finds bdeck, by these relative places.
install(TARGETS bdeck DESTINATION bin COMPONENT bdeck)
install(TARGETS batchdeck-askpass batchdeck-callbacks DESTINATION libexec COMPONENT bdeck)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/octave DESTINATION share/batchdeck COMPONENT bdeck)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/bdeck COMPONENT bdeck)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/bdeck RENAME NEWS.md COMPONENT bdeck)
install(FILES bdeck.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME bdeck COMPONENT bdeck)
install(FILES bdeck.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _bdeck COMPONENT bdeck)
install_gzipped(bdeck ${CMAKE_INSTALL_MANDIR}/man1 bdeck.1 $<TARGET_FILE:bdeck> --manual)
install_notices(bdeck)

if(BATCHDECK_WINDOW)
    install(TARGETS batchdeck DESTINATION bin COMPONENT batchdeck)
    install(FILES ${id}.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT batchdeck)
    install(FILES ${id}.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT batchdeck)
    install(FILES mime.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages RENAME ${id}.xml COMPONENT batchdeck)
    install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/batchdeck.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT batchdeck)
    install_gzipped(batchdeck ${CMAKE_INSTALL_MANDIR}/man1 batchdeck.1 cat batchdeck.1)
    install_notices(batchdeck)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "Batchdeck maintainers <maintainers@batchdeck.invalid>" CACHE STRING "The packages' Maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "launch and watch jobs on computing clusters")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Debian's libgcc, and not that of the compiler.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS /lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

set(CPACK_DEBIAN_BDECK_PACKAGE_NAME bdeck)
set(CPACK_DEBIAN_BDECK_PACKAGE_DEPENDS openssh-client)
set(CPACK_DEBIAN_BDECK_PACKAGE_RECOMMENDS "g++, libopenmpi-dev, openmpi-bin")
set(CPACK_DEBIAN_BDECK_PACKAGE_SUGGESTS "octave, python3")
set(CPACK_DEBIAN_BDECK_DESCRIPTION "Batchdeck submits batch, parallel and pool jobs over SSH, to Slurm and other
schedulers, and follows them to their end. This package has its command line.")

set(CPACK_DEBIAN_BATCHDECK_PACKAGE_NAME batchdeck)
set(CPACK_DEBIAN_BATCHDECK_PACKAGE_SOURCE batchdeck)
set(CPACK_DEBIAN_BDECK_PACKAGE_SOURCE batchdeck)
set(CPACK_DEBIAN_BATCHDECK_PACKAGE_DEPENDS "bdeck (= ${PROJECT_VERSION}), fonts-dejavu-core, qt6-qpa-plugins")
set(CPACK_DEBIAN_BATCHDECK_PACKAGE_RECOMMENDS qt6-wayland)
set(CPACK_DEBIAN_BATCHDECK_DESCRIPTION "Batchdeck submits batch, parallel and pool jobs over SSH, to Slurm and other
schedulers, and shows their queues live. This package has its window.")
include(CPack)
