"""`varve serve` under many clients, and beside Trino."""

import http.client
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from trino.exceptions import TrinoQueryError

from bench.memory import process_bytes
from bench.report import Timing, print_heading, print_row, seconds
from bench.server import LOOPBACK, Client, Server
from bench.trino_server import trino_server

ACCOUNTS = 1000
BIG_ROWS = 10_000_000
TABLES = [
    f"""CREATE TABLE accounts WITH (partitioning = ARRAY['bucket(id, 16)']) AS
        SELECT n AS id, BIGINT '0' AS balance FROM UNNEST(sequence(1, {ACCOUNTS})) t (n)""",
    "CREATE TABLE events (client int)",
    "CREATE TABLE small AS SELECT n AS id, 'row ' || CAST(n AS varchar) AS name FROM UNNEST(sequence(1, 1000)) t (n)",
    f"""CREATE TABLE big AS
        SELECT a * 1000 + b AS id, 'row ' || CAST(a + b AS varchar) AS name, a / 8e0 AS share
        FROM UNNEST(sequence(1, {BIG_ROWS // 1000})) x (a), UNNEST(sequence(1, 1000)) y (b)""",
]


def work_until(deadline: float, port: int, number: int) -> Counter[str]:
    """Counts the statements of each kind that succeed. Any failure but a conflict is raised."""
    client, choices, done = Client(port), random.Random(number), Counter[str]()
    while time.monotonic() < deadline:
        account = choices.randint(1, ACCOUNTS)
        statements = {
            f"SELECT balance FROM accounts WHERE id = {account}": 5,
            "SELECT count(*) FROM events": 2,
            f"INSERT INTO events VALUES {number}": 2,
            f"UPDATE accounts SET balance = balance + 1 WHERE id = {account}": 1,
        }
        (sql,) = choices.choices(list(statements), list(statements.values()))
        try:
            client.rows(sql)
            done[sql.split()[0]] += 1
        except TrinoQueryError as error:
            if error.error_name != "TRANSACTION_CONFLICT" or not sql.startswith("UPDATE"):
                raise
            done["conflicts"] += 1
    return done


def mixed_load(port: int, clients: int, duration: float) -> Counter[str]:
    """Raises unless the tables end up with just the changes that were acknowledged."""
    deadline = time.monotonic() + duration
    with ThreadPoolExecutor(clients) as pool:
        done = sum(pool.map(lambda number: work_until(deadline, port, number), range(clients)), Counter[str]())
    found = Client(port).rows("SELECT count(*), sum(balance), (SELECT count(*) FROM events) FROM accounts")
    if found != [(ACCOUNTS, done["UPDATE"], done["INSERT"])]:
        raise AssertionError(f"The tables hold {found} after {done}")
    return done


def download(port: int, sql: str) -> None:
    """Fetches every page, and counts the rows without decoding them, which would time the client."""
    connection = http.client.HTTPConnection(LOOPBACK, port)
    headers = {"X-Trino-User": "admin", "X-Trino-Catalog": "iceberg", "X-Trino-Schema": "default"}
    connection.request("POST", "/v1/statement", sql, headers)
    rows = 0
    while True:
        page = connection.getresponse().read()
        rows += page.count(b'"row ')
        if not (following := re.search(rb'"nextUri":"([^"]+)"', page[:10_000])):
            break
        connection.request("GET", urlsplit(following[1].decode()).path, headers=headers)
    if rows != BIG_ROWS:
        raise AssertionError(f"{rows} rows came, and the last page was {page[:1000]!r}")


def latency(port: int, sql: str, runs: int) -> float:
    """The median of the later half, by when Trino's code is compiled."""
    client = Client(port)
    return median([seconds(client.rows, sql) for _ in range(2 * runs)][runs:])


def compare(folder: Path, duration: float) -> None:
    folder.mkdir()
    with trino_server(timed=True) as peer:
        Client(peer).rows('CREATE SCHEMA "default"')
        with Server(folder / "warehouse") as server:
            for sql in TABLES:
                server.client().rows(sql)
                Client(peer).rows(sql)
        with Server(folder / "warehouse") as server:
            print_heading("Through Trino's Python client, median of 200 warm runs", "Trino")
            for name, sql in [("SELECT 1", "SELECT 1"), ("one row of a table", "SELECT * FROM small WHERE id = 7")]:
                print_row(name, Timing(*(latency(port, sql, 200) for port in (server.port, peer))))
            print_heading(f"Fetching {BIG_ROWS:,} rows over HTTP, median of 3 runs", "Trino")
            runs = [[seconds(download, port, "SELECT * FROM big") for _ in range(3)] for port in (server.port, peer)]
            print_row("3 columns", Timing(*map(median, runs)))
            peak = process_bytes(server.process.pid, "VmHWM")
            print(f"The server's peak memory was {peak >> 20} MiB, its cache included.")

    with Server(folder / "warehouse") as server:
        done = mixed_load(server.port, 32, duration)
        print(f"\n32 clients for {duration:g} s, with no failure but conflicts, and no change lost")
        print(", ".join(f"{count:,} {kind}" for kind, count in done.most_common()))
