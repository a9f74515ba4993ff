# The files in page/ become one string in the library.
set(scripts page/text.js page/view.js page/chart.js page/ruler.js page/map.js page/tables.js page/tips.js page/pool.js page/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/page.css ${scripts})
file(READ page/page.html page)
file(READ page/page.css style)
string(REPLACE "/*STYLE*/" "${style}" page "${page}")
foreach(name IN LISTS scripts)
  file(READ ${name} script)
  string(REPLACE "/*SCRIPT*/" "${script}/*SCRIPT*/" page "${page}")
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT [[R"page(@page@)page"]] @ONLY)

snugfit_library(
  report
  SOURCES
    groups.cpp
    json.cpp
    markup.cpp
    page.cpp
    report.cpp
    solved.cpp
    svg.cpp
    wording.cpp
  DEPENDS snugfit_api snugfit_io snugfit_metrics
)
target_include_directories(snugfit_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
