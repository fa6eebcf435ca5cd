foreach(program boids cloud coating fluid lander paint particles planet shadows)
  add_subdirectory(${program})
  weft_own_target(${program})
endforeach()
