# Sources include each other as "core/problem.h", which could clash with a user's own folders. Users get copies that
# include each other as <snugfit/core/problem.h>.

set(SNUGFIT_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)

# snugfit_publish_headers(HEADER...) copies the headers, named from the root, to the top of snugfit/. All that they
# include keeps its folder, so moving such a header changes its installed path.
function(snugfit_publish_headers)
  set(pending ${ARGN})
  set(published)
  while(pending)
    list(POP_FRONT pending header)
    list(APPEND published ${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
    file(READ ${PROJECT_SOURCE_DIR}/${header} text)

    string(REGEX MATCHALL "#include \"[^\"]+" included "${text}")
    list(TRANSFORM included REPLACE ".*\"" "")
    list(APPEND pending ${included})
    list(REMOVE_ITEM pending ${published})

    string(REGEX REPLACE "#include \"([^\"]+)\"" "#include <snugfit/\\1>" text "${text}")
    set(name ${header})
    if(header IN_LIST ARGN)
      cmake_path(GET header FILENAME name)
    endif()
    file(CONFIGURE OUTPUT ${SNUGFIT_INCLUDE_DIR}/snugfit/${name} CONTENT "@text@" @ONLY)
  endwhile()
endfunction()
