fabscope_unit_tests(diag
  ending_test.cpp
  exceptions_test.cpp
  explain_test.cpp
  false_alarms_test.cpp
  log_analysers_test.cpp
  log_cases.cpp
  log_reading_test.cpp
  outliving_test.cpp
  rdma_test.cpp
  script_errors_test.cpp
  verdict_test.cpp
  startup_test.cpp
)
fabscope_script_tests(explain_cli_test.sh cli)
