# The Java for the benchmarks' Trino, which is the newest on Maven Central. Its parts are in peer-trino.json.
channels:
  - conda-forge
dependencies:
  - openjdk ==24.0.2
