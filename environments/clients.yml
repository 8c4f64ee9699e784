# The package clients that fetch DuckDB.
channels:
  - conda-forge
dependencies:
  - nodejs ==22.22.3
  - pip
  - python ==3.12.15
