fabscope_library(diag
  contrast.cpp
  explain.cpp
  gid_mismatch.cpp
  host_limits.cpp
  inventory_findings.cpp
  live/launch_cause.cpp
  live/link_use.cpp
  live/log_cause.cpp
  live/missing_path.cpp
  live/path_check.cpp
  live/probe_cause.cpp
  live/rdma_silence.cpp
  live/remarks.cpp
  live/ucx_log.cpp
  live/verdict.cpp
  live/workaround.cpp
  logs/blame/blame.cpp
  logs/blame/device_context.cpp
  logs/blame/odd_one_out.cpp
  logs/blame/printers.cpp
  logs/blame/roll_call.cpp
  logs/blame/wait_chain.cpp
  logs/catalogue/catalogue.cpp
  logs/catalogue/prefilter.cpp
  logs/catalogue/rules.cpp
  logs/input/container_log.cpp
  logs/input/labels.cpp
  logs/input/lost_breaks.cpp
  logs/input/margins.cpp
  logs/input/restoring.cpp
  logs/input/saved_mail.cpp
  logs/input/stream.cpp
  logs/input/task_results.cpp
  logs/input/unpack.cpp
  logs/input/wrapping.cpp
  logs/job/job.cpp
  logs/job/other_jobs.cpp
  logs/job/rank_hosts.cpp
  logs/job/side_files.cpp
  logs/reading.cpp
  logs/scan/account.cpp
  logs/scan/aside.cpp
  logs/scan/first_work.cpp
  logs/scan/ignored_exception.cpp
  logs/scan/last_output.cpp
  logs/scan/last_words.cpp
  logs/scan/lsf_reruns.cpp
  logs/scan/marks.cpp
  logs/scan/matcher.cpp
  logs/scan/progress.cpp
  logs/scan/repeat_key.cpp
  logs/scan/run_signs.cpp
  logs/scan/scanner.cpp
  logs/scan/slurm_reruns.cpp
  logs/scan/tally.cpp
  logs/scan/translation.cpp
  logs/site_rules.cpp
  logs/text/cleaning.cpp
  logs/text/file_kind.cpp
  logs/text/job_ids.cpp
  logs/text/pattern.cpp
  logs/text/rank_tag.cpp
  logs/text/record.cpp
  logs/text/wall_time.cpp
  logs/verdict/clue.cpp
  logs/verdict/composition.cpp
  logs/verdict/doubt.cpp
  logs/verdict/handled_exception.cpp
  logs/verdict/later_commands.cpp
  logs/verdict/own_exit.cpp
  logs/verdict/ranking.cpp
  logs/verdict/survival.cpp
  logs/verdict/tolerance.cpp
  logs/verdict/verdict.cpp
  logs/verdict/wording.cpp
  mesh/conclusion.cpp
  mesh/evidence.cpp
  mesh/pattern.cpp
  mesh/probe_reader.cpp
  mesh/suspects.cpp
  mesh/yardstick.cpp
  odd_hosts.cpp
  port_faults.cpp
  ports_in_use.cpp
  rdma_settings.cpp
  recommendation.cpp
  startup/absentees.cpp
  startup/outcome.cpp
  startup/placement.cpp
)
target_link_libraries(fabscope_diag
  PUBLIC fabscope_results
  PRIVATE PkgConfig::RE2 tomlplusplus::tomlplusplus)
target_link_libraries(fabscope_diag PRIVATE PkgConfig::LIBARCHIVE ZLIB::ZLIB)
if(VECTORSCAN_FOUND)
  target_link_libraries(fabscope_diag PRIVATE PkgConfig::VECTORSCAN)
  set_source_files_properties(logs/catalogue/prefilter.cpp PROPERTIES COMPILE_DEFINITIONS FABSCOPE_VECTORSCAN)
endif()

# The rules are part of the program, so that one copied file explains logs anywhere.
file(GLOB rule_files CONFIGURE_DEPENDS rules/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rule_files})
set(embedded_rules "")
foreach(rule_file IN LISTS rule_files)
  get_filename_component(rule_name ${rule_file} NAME)
  file(READ ${rule_file} rule_text)
  string(APPEND embedded_rules "{\"${rule_name}\", R\"rules(${rule_text})rules\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_rules.inc CONTENT "@embedded_rules@" @ONLY)
target_include_directories(fabscope_diag PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
