# The page's three sources become one string in the library.
set(page_sources page.html page.css page.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_sources})
file(READ page.html page)
file(READ page.css style)
file(READ page.js script)
string(REPLACE "/*STYLE*/" "${style}" page "${page}")
string(REPLACE "/*SCRIPT*/" "${script}" page "${page}")
file(CONFIGURE OUTPUT page.inc CONTENT [[R"page(@page@)page"]] @ONLY)

snugfit_library(
  report
  SOURCES
    json.cpp
    markup.cpp
    page.cpp
    report.cpp
    svg.cpp
  DEPENDS snugfit_io snugfit_metrics
)
target_include_directories(snugfit_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
