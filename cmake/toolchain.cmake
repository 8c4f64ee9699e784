# The compiler and libraries that ./dev installs under $VARVE_DEPS.
set(prefix "$ENV{VARVE_DEPS}/toolchain")
set(CMAKE_CXX_COMPILER "${prefix}/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_CXX_COMPILER_LAUNCHER "${prefix}/bin/ccache")
set(CMAKE_PREFIX_PATH "${prefix}" "$ENV{VARVE_DEPS}/duckdb")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-B${prefix}/libexec/mold -Wl,--as-needed -Wl,--gc-sections")
