foreach(program coating fluid particles planet)
  add_subdirectory(${program})
  weft_own_target(${program})
endforeach()

# The page and the kernel that it loads. Serve this folder of the build, as with `python3 -m http.server`.
set(page ${CMAKE_CURRENT_BINARY_DIR}/web)
file(GLOB page_files CONFIGURE_DEPENDS web/*)
add_custom_command(
  OUTPUT ${page}/step_particles.wgsl
  COMMAND weft::weftc ${CMAKE_CURRENT_SOURCE_DIR}/particles/particles.hpp --wgsl-dir ${page}
  COMMAND ${CMAKE_COMMAND} -E copy ${page_files} ${page}
  DEPENDS weft::weftc particles/particles.hpp ${page_files}
  VERBATIM)
add_custom_target(web-page ALL DEPENDS ${page}/step_particles.wgsl)
