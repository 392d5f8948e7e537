list_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(ui STATIC ${sources})
set_target_properties(ui PROPERTIES AUTOMOC ON)
target_link_libraries(ui PUBLIC presentation Qt6::Widgets PRIVATE Qt6::Charts Qt6::DBus Qt6::Svg Qt6Keychain::Qt6Keychain)
target_precompile_headers(ui PRIVATE precompiled.h)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(ui ui_resources PREFIX / BASE ${resources} FILES ${icons} ${resources}/style.qss)
