foreach(program coating fluid particles planet)
  add_subdirectory(${program})
  weft_own_target(${program})
endforeach()
