foreach(shim corrupting_shim slow_start_shim)
  add_library(${shim} MODULE ${shim}.cpp)
  target_link_libraries(${shim} PRIVATE fabscope_options MPI::MPI_CXX ${CMAKE_DL_LIBS})
  # It is preloaded into programs that have no sanitizer, too.
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
endforeach()

fabscope_unit_tests(bench
  method_test.cpp
  suite_test.cpp
)
fabscope_script_tests(arguments_test.sh cli)
fabscope_script_tests(one_host_test.sh lab)
fabscope_script_tests(across_hosts_test.sh lab)
