pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)

add_library(tsu_test_support STATIC support.c random_sea.c)
target_link_libraries(tsu_test_support PUBLIC tsu_simulation tsu_reference tsu_fit tsu_daemon tsu_raster_products
    PkgConfig::cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE tsu_test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    # Tests use more threads than a small machine has cores, so those that wait must not spin.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()
target_sources(test_lanes PRIVATE ${PROJECT_SOURCE_DIR}/daemon/worker/lanes.c)
