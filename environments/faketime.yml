# The library with which the tests shift a process's clock.
channels:
  - conda-forge
dependencies:
  - libfaketime ==0.9.8
