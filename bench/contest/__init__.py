"""The contest: Varve and its peers do the same jobs on the same tables. docs/performance.md has the rules.

jobs says what is done, on the tables of datasets and in the words of tasks. Each of the entrants has an adapter in
engines, which runs in a worker process. referee times them and keeps the results, targets judges those, and tables and
chart show them.
"""
