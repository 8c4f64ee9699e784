"""Writes docs/functions.md from the functions that the program lists: python -m tools.function_reference"""

import tempfile
from collections import defaultdict
from pathlib import Path

from bench.varve import Shell

PAGE = Path(__file__).parent.parent / "docs/functions.md"

INTRODUCTION = """\
# Functions

These are Trino's functions, with Trino's types and errors. `SHOW FUNCTIONS` gives the same list, and
[SQL](sql.md) has the operators and what is not supported. `python -m tools.function_reference` writes this page.

| In a signature | Means |
|---|---|
| `T`, `K`, `V` | Any one type, the same wherever the letter appears |
| `T:orderable` | A type that `ORDER BY` can sort |
| `any` | Any type |
| `p`, `s`, `x` | A precision, scale or length |
| `function(T, U)` | A lambda from `T` to `U`, such as `x -> x + 1` |
| `...` | The last parameter may repeat |
"""


def reference(shell: Shell) -> str:
    signatures: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, result, parameters, kind, _, description in shell.rows("SHOW FUNCTIONS"):
        signatures[kind][name, description].append(f"`({parameters}) -> {result}`")
    lines = [INTRODUCTION]
    for kind in ("scalar", "aggregate", "window"):
        lines += [f"## {kind.capitalize()} functions", "", "| Function | Description | Signatures |", "|---|---|---|"]
        for (name, description), overloads in signatures[kind].items():
            cells = [f"`{name}`", description.replace("|", r"\|"), "<br>".join(overloads)]
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Shell(Path(folder) / "lake") as running:
        PAGE.write_text(reference(running), encoding="utf-8")
