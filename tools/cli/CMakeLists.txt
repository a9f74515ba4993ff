# Shared with the minimalloc command.
snugfit_library(program SOURCES console.cpp program.cpp signals.cpp DEPENDS fmt::fmt)

snugfit_executable(
  snugfit
  SOURCES
    arguments.cpp
    batch_command.cpp
    batch_inputs.cpp
    batch_job.cpp
    batch_record.cpp
    bench_command.cpp
    check_command.cpp
    convert_command.cpp
    generate_command.cpp
    input_lines.cpp
    main.cpp
    model_handover.cpp
    progress_line.cpp
    report_command.cpp
    simulate_command.cpp
    solve_command.cpp
    summary_json.cpp
    summary_text.cpp
  DEPENDS snugfit_api snugfit_compare snugfit_io snugfit_program CLI11::CLI11 fmt::fmt
)
set_source_files_properties(arguments.cpp batch_record.cpp
                            PROPERTIES COMPILE_DEFINITIONS SNUGFIT_VERSION="${PROJECT_VERSION}")
