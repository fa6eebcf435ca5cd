# WEFT_SANITIZE builds all of Weft with Clang's or GCC's sanitizers. The presets `asan` and `tsan` set it.
set(WEFT_SANITIZE "" CACHE STRING "A list for -fsanitize=, such as address,undefined")

if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS WEFT_IS_SANITIZED)
endif()
