add_subdirectory(particles)
weft_own_target(particles)
