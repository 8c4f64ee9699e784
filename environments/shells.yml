# The shells, besides bash, in which the tests try completion.
channels:
  - conda-forge
dependencies:
  - fish ==4.6.0
  - zsh ==5.9
