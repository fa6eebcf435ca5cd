add_subdirectory(base)
add_subdirectory(ir)
add_subdirectory(weftc)
add_subdirectory(runtime)
add_subdirectory(primitives)

add_library(weft SHARED $<TARGET_OBJECTS:weft-base> $<TARGET_OBJECTS:weft-ir> $<TARGET_OBJECTS:weft-runtime>
                        $<TARGET_OBJECTS:weft-primitives>)
add_library(weft::weft ALIAS weft)
target_compile_features(weft PUBLIC cxx_std_20)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(weft PRIVATE fmt::fmt Boost::context Threads::Threads weft::wgpu ${CMAKE_DL_LIBS})
set_target_properties(weft PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH ${WEFT_OWN_FOLDER})

if(WEFT_WITH_MPI AND MPI_C_FOUND)
  add_subdirectory(mpi)
endif()
add_subdirectory(fdtd)
if(WEFT_WITH_MOTION)
  add_subdirectory(rigid)
  add_subdirectory(deformable)
  add_subdirectory(effects)
  add_subdirectory(render)
endif()
add_subdirectory(files)
add_subdirectory(scenes)
if(WEFT_WITH_MOTION)
  add_subdirectory(window)
endif()
add_subdirectory(cli)
