# The compiler and libraries that ./dev installs under $VARVE_DEPS.
set(prefix "$ENV{VARVE_DEPS}/toolchain")
set(CMAKE_CXX_COMPILER "${prefix}/bin/clang++-22")
set(CMAKE_CXX_FLAGS_INIT "--gcc-toolchain=${prefix} --sysroot=${prefix}/x86_64-conda-linux-gnu/sysroot")
set(CMAKE_CXX_COMPILER_LAUNCHER "${prefix}/bin/ccache")
set(CMAKE_PREFIX_PATH "${prefix}" "$ENV{VARVE_DEPS}/duckdb")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--ld-path=${prefix}/bin/mold -L${prefix}/lib -Wl,-rpath,${prefix}/lib -Wl,--as-needed -Wl,--gc-sections")
