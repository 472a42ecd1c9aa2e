file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tsu_db STATIC ${sources})
target_link_libraries(tsu_db PUBLIC tsu_model PRIVATE PkgConfig::sqlite3 Threads::Threads)
