# The interpreter for tests, benchmarks and lint. Its packages are in requirements.txt.
channels:
  - conda-forge
dependencies:
  - pip
  - python ==3.12.15
