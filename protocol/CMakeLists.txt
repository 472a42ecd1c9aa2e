file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tsu_protocol STATIC ${sources})
target_link_libraries(tsu_protocol PUBLIC tsu_formats)

# Two builds of one version may spell their messages differently, so a worker also names the sources that spell them.
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/tasks.c tasks_hash)
file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/reports.c reports_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tasks.c reports.c)
string(SHA256 spelling ${tasks_hash}${reports_hash})
string(SUBSTRING ${spelling} 0 12 spelling)
set_property(SOURCE reports.c APPEND PROPERTY COMPILE_DEFINITIONS TSU_SPELLING="${spelling}")
