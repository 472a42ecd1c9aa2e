file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(tsunamid-worker ${sources})
target_link_libraries(tsunamid-worker PRIVATE tsu_gpu tsu_raster Threads::Threads)
