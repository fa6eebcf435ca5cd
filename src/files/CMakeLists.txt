find_package(GIF REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_library(WEFT_CLIPPER polyclipping REQUIRED)
find_library(WEFT_LIBCSV csv REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# Pictures look the same on every machine, as the font is built in.
find_file(WEFT_FONT DejaVuSans.ttf PATHS /usr/share/fonts /Library/Fonts $ENV{HOME}/Library/Fonts
          PATH_SUFFIXES truetype/dejavu dejavu TTF REQUIRED)
set(font_source ${CMAKE_CURRENT_BINARY_DIR}/font.c)
if(${WEFT_FONT} IS_NEWER_THAN ${font_source})
  file(READ ${WEFT_FONT} font HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" font ${font})
  file(WRITE ${font_source} "const unsigned char weft_font[] = \"${font}\";\n")
endif()

set_source_files_properties(${font_source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# These objects become a part of weft::formats.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(weft-files OBJECT ${sources} ${font_source})
target_link_libraries(weft-files PRIVATE fmt::fmt GIF::GIF HDF5::HDF5 PkgConfig::stb PkgConfig::utf8proc ${WEFT_LIBCSV}
                                        ${WEFT_CLIPPER} ${YAML_CPP_LIBRARIES})
weft_precompile(weft-files <algorithm> <complex> <filesystem> <map> <span> <string> <vector> <fmt/format.h>)
weft_own_target(weft-files)
