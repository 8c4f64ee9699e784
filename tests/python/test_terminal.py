"""The shell on a real pseudo-terminal."""

import fcntl
import os
import re
import select
import stat
import subprocess
import termios
import time
from pathlib import Path

import pytest
from installed import DEPS

from bench.varve import PROGRAM

CTRL_A, CTRL_C, CTRL_D = "\x01", "\x03", "\x04"
UP, LEFT = "\x1b[A", "\x1b[D"
PROMPT = r"varve:\w+> "
SLOW_QUERY = """SELECT max(a * b % c) FROM UNNEST(sequence(1, 10000)) x (a), UNNEST(sequence(1, 10000)) y (b), \
UNNEST(sequence(1, 10000)) z (c)"""


class Terminal:
    def __init__(self, *arguments, program=PROGRAM):
        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, (40, 200))
        self.process = subprocess.Popen(
            [program, *arguments],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.slave = slave
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        """Reads up to the end of the next match, and returns all that it read."""
        while not (match := re.search(pattern.encode(), self.unread, re.DOTALL)):
            assert select.select([self.master], [], [], 30)[0], f"No {pattern!r} in {self.unread!r}"
            self.unread += os.read(self.master, 65536)
        text, self.unread = self.unread[: match.end()], self.unread[match.end() :]
        return text.decode()

    def await_prompt(self, prompt=PROMPT):
        text = self.expect(prompt)
        # The editor takes over the keyboard only after it has drawn the prompt.
        deadline = time.monotonic() + 30
        while termios.tcgetattr(self.slave)[3] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return text

    def enter(self, keys):
        """Types the keys and Enter, and returns the lines that the statement prints."""
        self.type(keys + "\r")
        self.expect("\x1b\\[\\?2004l")
        return self.await_prompt().split("\r\n")[:-1]


@pytest.fixture
def terminal():
    with Terminal("--output-format", "TSV") as opened:
        opened.await_prompt()
        yield opened


def test_statement_spans_lines(terminal):
    terminal.type("SELECT 'a;\r")
    terminal.await_prompt(" -> ")
    assert terminal.enter("b';")[0] == "a;\\nb"


def test_editing(terminal):
    assert terminal.enter(f"ELECT 'äc';{LEFT * 3}湖{CTRL_A}S")[0] == "ä湖c"


def test_error_does_not_end_the_shell(terminal):
    assert terminal.enter("SELECT nothing;")[0].startswith("Error COLUMN_NOT_FOUND: line 1:8: ")
    assert terminal.enter("SELECT 5;")[0] == "5"


def test_prompt_follows_the_schema(terminal):
    terminal.type("CREATE SCHEMA sales; USE sales;\r")
    assert "CREATE SCHEMA\r\n" in terminal.expect("varve:sales> ")


@pytest.mark.parametrize("keys", [CTRL_D, "quit\r", "EXIT;\r"])
def test_leaving(terminal, keys):
    assert any("semicolon" in line for line in terminal.enter("help"))
    terminal.type(keys)
    assert terminal.process.wait(timeout=30) == 0
    assert termios.tcgetattr(terminal.slave)[3] & termios.ECHO


def test_history_is_private_and_shared_between_shells(terminal, tmp_path):
    with Terminal() as other:
        other.await_prompt()
        other.enter("SELECT 'from another shell';")
    terminal.type("SELECT 6 -- six\r")
    terminal.await_prompt(" -> ")
    terminal.enter("* 7;")
    assert terminal.enter(UP)[0] == "42"
    assert stat.S_IMODE((tmp_path / ".varve_history").stat().st_mode) == 0o600
    with Terminal("--output-format", "TSV") as later:
        later.await_prompt()
        assert later.enter(UP * 2)[0] == "from another shell"


def test_secrets_stay_out_of_the_history(terminal, tmp_path):
    terminal.type("CREATE CATALOG c USING iceberg WITH (\r")
    terminal.await_prompt(" -> ")
    terminal.enter("""\"s3.aws-access-key" = 'key', "s3.aws-secret-key" = 'hunter2');""")
    terminal.enter("SHOW CATALOGS;")
    history = (tmp_path / ".varve_history").read_text()
    assert "CATALOGS" in history
    assert "hunter2" not in history


def test_completion(terminal):
    terminal.enter("CREATE TABLE glaciers AS SELECT 3 AS thickness, 4 AS thaw_rate;")
    assert terminal.enter("sel\t thi\t FROM gl\t;")[0] == "3"
    assert terminal.enter("SELECT thaw_rate FROM iceb\t.defa\t.gla\t AS g WHERE g.thaw\t = 4;")[0] == "4"
    terminal.type("SELECT * FROM glaciers WHERE th\t")
    assert "thaw_rate  then  thickness" in terminal.await_prompt()


def test_pasted_tab_is_not_completed(terminal):
    assert terminal.enter("\x1b[200~SELECT 'sel\t';\x1b[201~")[0] == "sel\\t"


def test_ctrl_c_drops_what_was_typed(terminal):
    terminal.type("SELECT 'unfinished\r")
    terminal.await_prompt(" -> ")
    terminal.type("more")
    terminal.expect("more")
    terminal.type(CTRL_C)
    terminal.await_prompt()
    assert terminal.enter("SELECT 5;")[0] == "5"


def test_long_change_shows_progress_and_ctrl_c_leaves_the_table_as_it_was(terminal, warehouse):
    terminal.enter("CREATE TABLE t AS SELECT bigint '1' AS n;")
    files = set(warehouse.rglob("*.parquet"))
    terminal.type(f"INSERT INTO t {SLOW_QUERY};\r")
    terminal.expect(r"\[[ =<>]{30}\].* s")
    terminal.type(CTRL_C)
    assert "USER_CANCELED" in terminal.await_prompt()
    assert terminal.enter('SELECT array_agg(n), (SELECT count(*) FROM "t$snapshots") FROM t;')[0] == "[1]\t1"
    assert set(warehouse.rglob("*.parquet")) == files


@pytest.mark.parametrize("name", ["ALIGNED", "VERTICAL", "MARKDOWN", "CSV_HEADER", "TSV", "JSON"])
def test_control_characters_never_arrive_raw(name):
    text = "a\x1b[2J\x07\x9bz"
    with Terminal("--output-format", name, "--execute", f'SELECT \'{text}\' AS "{text}"; SELECT "{text}"') as terminal:
        shown = terminal.expect(r"\^\r\n")
    assert "u009bz" in shown.partition("Error")[0]
    assert not re.search("\x1b\\[2[Jj]|[\x07\x9b]", shown)


COMPLETED = {
    "se": "serve",
    "--output-format CSV_": "CSV_HEADER",
    "serve --tls-c": "--tls-cert",
    "serve --w": "--warehouse",
    "--file a": "a b.sql",
}


@pytest.mark.parametrize(
    ("program", "option", "setup"),
    [
        ("bash", "--norc", "source <({} completion bash)"),
        (DEPS / "shells/bin/zsh", "-f", "autoload -U compinit; compinit -D -u; source <({} completion zsh)"),
    ],
    ids=["bash", "zsh"],
)
def test_completion_of_options(program, option, setup, monkeypatch):
    monkeypatch.setenv("HISTFILE", "history")
    Path("a b.sql").touch()
    with Terminal(option, program=program) as terminal:
        terminal.type(setup.format(PROGRAM) + '; varve() { echo "<${@: -1}>"; }\r')
        terminal.expect(r"; }")
        for typed, whole in COMPLETED.items():
            terminal.type(f"varve {typed}\t\r")
            terminal.expect(f"<{whole}>")


def test_completion_of_options_in_fish(monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    Path("a b.sql").touch()
    for typed, whole in COMPLETED.items():
        script = f"varve completion fish | source; complete -C 'varve {typed}'"
        offered = subprocess.check_output([DEPS / "shells/bin/fish", "--no-config", "-c", script], text=True)
        assert offered.splitlines()[0].split("\t")[0] == whole
