file(GLOB sources CONFIGURE_DEPENDS *.c flood/*.c)
add_library(tsu_gpu STATIC ${sources} cpu/backend.c cpu/bank_matrix.c cpu/domain.c cpu/flood.c cpu/processor.c)
pkg_check_modules(blas REQUIRED IMPORTED_TARGET blas)
target_link_libraries(tsu_gpu PUBLIC tsu_model PRIVATE PkgConfig::blas)

# Only tests link this.
add_library(tsu_reference STATIC reference/stepper.c reference/flood_stepper.c)
target_link_libraries(tsu_reference PUBLIC tsu_gpu)

# Sanitizers slow the CPU's kernel severalfold. The unit tests check it under them, and the worker links these plain copies.
add_library(tsu_plain_kernels INTERFACE)

# `real` is the linear schemes' type, or `flood` for the nonlinear scheme.
function(compile_kernel target name real)
    add_library(${target} OBJECT cpu/$<$<STREQUAL:${real},flood>:flood_>sweep.c)
    target_compile_definitions(${target} PRIVATE TSU_REAL=${real} TSU_REAL_BYTES=$<IF:$<STREQUAL:${real},double>,8,4>
        TSU_KERNEL=tsu_cpu_${name}_${real} TSU_KERNEL_NAME="${name}")
    target_compile_options(${target} PRIVATE -fopenmp-simd ${ARGN})
endfunction()

# One copy of the CPU's kernel for each precision and instruction set; cpu/processor.c chooses at run time.
function(add_cpu_kernel name)
    foreach(real float double flood)
        compile_kernel(tsu_cpu_${name}_${real} ${name} ${real} ${ARGN})
        target_sources(tsu_gpu PRIVATE $<TARGET_OBJECTS:tsu_cpu_${name}_${real}>)
        if(TSU_SANITIZE)
            compile_kernel(tsu_plain_${name}_${real} ${name} ${real} ${ARGN} -O3 -fno-sanitize=all)
            target_sources(tsu_plain_kernels INTERFACE $<TARGET_OBJECTS:tsu_plain_${name}_${real}>)
        endif()
    endforeach()
endfunction()

add_cpu_kernel(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_cpu_kernel(avx2 -mavx2 -mfma -mprfchw -mtune=haswell)
    add_cpu_kernel(avx512 -mavx512f -mavx512vl -mfma -mprfchw -mtune=skylake-avx512 -mprefer-vector-width=512)
endif()

if(CUDAToolkit_FOUND)
    file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.c cuda/*.cu)
    target_sources(tsu_gpu PRIVATE ${cuda_sources})
    target_compile_definitions(tsu_gpu PRIVATE TSU_WITH_CUDA)
    target_compile_options(tsu_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-ftz=true -fmad=false -lineinfo --threads=0>)
    if(TSU_WERROR)
        target_compile_options(tsu_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
    endif()
    set_target_properties(tsu_gpu PROPERTIES CUDA_STANDARD 17)
    target_link_libraries(tsu_gpu PRIVATE CUDA::cudart_static stdc++)
endif()
