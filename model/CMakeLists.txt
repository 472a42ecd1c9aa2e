file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tsu_model STATIC ${sources})
target_link_libraries(tsu_model PUBLIC OpenMP::OpenMP_C m)
