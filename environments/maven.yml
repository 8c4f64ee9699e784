# The client that fetches jars.json, for a machine that has none.
channels:
  - conda-forge
dependencies:
  - maven ==3.9.16
  - openjdk ==17.0.18
