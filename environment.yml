# Everything that fabscope needs, for a user without root; see docs/install.md.
#
# To test a site's own MPI and UCX, remove the last two lines and load the site's module instead.
#
# Vectorscan is left out: conda-forge's 5.4.11 runs AVX-512 code before main(), which kills the
# program on a processor without it.
name: fabscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  - benchmark
  - binutils
  - c-compiler
  - cli11
  - cmake
  - cxx-compiler
  - fmt
  - libarchive
  - libboost-headers
  - libhwloc
  - libiconv
  - libuv
  - ninja
  - nlohmann_json
  - pkg-config
  - re2
  - tomlplusplus
  - zlib
  - openmpi>=5
  - ucx
