if(CUDAToolkit_FOUND)
    add_executable(tsunamid-card-limits card_limits.cu)
    set_target_properties(tsunamid-card-limits PROPERTIES CUDA_STANDARD 17)
endif()
