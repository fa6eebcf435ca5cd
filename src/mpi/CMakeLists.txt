weft_add_module(mpi mpi_team.cpp)
target_compile_definitions(weft-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(weft-mpi PUBLIC weft::weft PRIVATE MPI::MPI_C)
