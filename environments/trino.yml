# The engine that the tests exchange tables with.
channels:
  - conda-forge
dependencies:
  - openjdk ==17.0.18
  - trino-server ==434
