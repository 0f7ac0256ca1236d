fabscope_library(base
  address.cpp
  channel.cpp
  child_process.cpp
  command_line.cpp
  command_manual.cpp
  control_client.cpp
  control_server.cpp
  control_ticket.cpp
  cpu_share.cpp
  environment.cpp
  event_loop.cpp
  files.cpp
  hex.cpp
  host_collector.cpp
  hostfile.cpp
  hostlist.cpp
  interfaces.cpp
  json.cpp
  keeper.cpp
  output_capture.cpp
  secrets.cpp
  shell.cpp
  stream.cpp
  text.cpp
  toml_depth.cpp
  units.cpp
  utf8_converter.cpp
)
target_link_libraries(fabscope_base
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE CLI11::CLI11 Iconv::Iconv PkgConfig::LIBUV)
target_compile_definitions(fabscope_base PUBLIC FABSCOPE_VERSION="${PROJECT_VERSION}")
