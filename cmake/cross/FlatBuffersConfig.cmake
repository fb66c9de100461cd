# FlatBuffers for a cross-build. weft uses only its headers, but the host's package would link the host's library.

find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
if(NOT TARGET flatbuffers::flatbuffers)
  add_library(flatbuffers::flatbuffers INTERFACE IMPORTED)
  target_include_directories(flatbuffers::flatbuffers INTERFACE ${FLATBUFFERS_INCLUDE_DIR})
endif()
