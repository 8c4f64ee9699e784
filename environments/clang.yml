# clang-format and clang-tidy. clang-22 brings the compiler's own headers, which clang-tidy needs.
channels:
  - conda-forge
dependencies:
  - clang-22 ==22.1.5
  - clang-tools ==22.1.0
