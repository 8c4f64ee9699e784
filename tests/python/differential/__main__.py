import argparse
import shelve
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench.server import Server
from bench.trino_server import trino_server

from .check_expressions import check_expressions
from .check_statements import check_statements
from .engines import Engine


def main():
    parser = argparse.ArgumentParser(description="Compare Varve with real Trino. Set TRINO_PORT to use a running one.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--expressions", type=int, default=0, metavar="COUNT")
    parser.add_argument("--functions", nargs="+", metavar="NAME", help="the outermost functions or forms to try")
    parser.add_argument("--statements", type=int, default=0, metavar="COUNT", help="queries, and one change in ten")
    parser.add_argument("--memory", metavar="FILE", help="keeps Trino's answers to expressions, for the next run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "lake") as server, trino_server() as port:
        trino, varve, report = Engine(port), Engine(server.port), partial(print, flush=True)
        with shelve.open(options.memory or f"{folder}/memory") as memory:
            found, known = check_expressions(
                trino, varve, options.seed, options.expressions, options.functions, report, memory
            )
        if options.statements:
            more_found, more_known = check_statements(port, server.port, options.seed, options.statements, report)
            found, known = found + more_found, known + more_known
    for reason, count in known.most_common():
        print(f"{count} known: {reason}")
    print(f"{found} differences")
    return 1 if found else 0


sys.exit(main())
