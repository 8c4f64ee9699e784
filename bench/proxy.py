"""An HTTP proxy on this machine that delays requests, records them, and can spoil some."""

import fcntl
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from io import BufferedReader
from typing import Self

from bench.server import LOOPBACK

PIECE = 1 << 20
LATE_SECONDS = 0.05


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: dict[str, str]
    # The length of the longest chain that ends in this request, in which each began after the last was let through.
    round: int


class Fault(Enum):
    DROP = auto()  # The server never gets the request.
    LOSE_REPLY = auto()  # The server carries it out, and the client hears nothing.
    CUT_REPLY = auto()  # The client gets only the start of the reply.
    LATE = auto()  # The server gets the request only after the client has given up on it.


def reply(status: int, body: str = "", **headers: str) -> bytes:
    """A response for the proxy to give in the server's place."""
    lines = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(body.encode())}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", body]).encode()


class Proxy:
    """Bodies must have a stated length. Replies pass through the kernel alone, so it takes little of the processor."""

    def __init__(self, target_port: int, delay: float = 0) -> None:
        self.delay = delay
        self.spoil: Callable[[Request], Fault | bytes | None] = lambda _: None
        self._target_port = target_port
        self._lock = threading.Lock()
        # Held while a late request is on its way.
        self.in_transit = threading.Lock()
        self._requests: list[Request] = []
        self._rounds_passed = 0
        self._listener = socket.create_server((LOOPBACK, 0), backlog=1024)
        self.port = int(self._listener.getsockname()[1])
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def take(self) -> list[Request]:
        """The requests since the last call. Rounds count from 1 again."""
        with self._lock:
            requests, self._requests, self._rounds_passed = self._requests, [], 0
        return requests

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, socket.create_connection((LOOPBACK, self._target_port)) as server, client.makefile("rb") as source:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            faults: list[Fault] = []
            replies = threading.Thread(target=pass_replies, args=[server, client, faults], daemon=True)
            replies.start()
            with suppress(OSError):
                while self._pass_request(source, client, server, faults):
                    pass
            hang_up(server)
            replies.join()

    def _pass_request(
        self, source: BufferedReader, client: socket.socket, server: socket.socket, faults: list[Fault]
    ) -> bool:
        lines = []
        while (line := source.readline()).strip():
            lines.append(line.decode("latin-1"))
        if not line:
            return False
        method, target, _ = lines[0].split()
        headers = {name.lower(): value.strip() for name, _, value in (text.partition(":") for text in lines[1:])}
        with self._lock:
            request = Request(method, target, headers, self._rounds_passed + 1)
            self._requests.append(request)
            fault = self.spoil(request)
        time.sleep(self.delay)
        with self._lock:
            self._rounds_passed = max(self._rounds_passed, request.round)
        left = int(headers.get("content-length", 0))
        if isinstance(fault, bytes):
            source.read(left)
            client.sendall(fault)
            return True
        if fault is Fault.DROP:
            return False
        if fault is Fault.LATE:
            with self.in_transit, socket.create_connection((LOOPBACK, self._target_port)) as late:
                body = source.read(left)
                hang_up(client)
                time.sleep(LATE_SECONDS)
                late.sendall("".join([*lines, "\r\n"]).encode("latin-1") + body)
                late.recv(1)
            return False
        if fault:
            faults.append(fault)
        server.sendall("".join([*lines, "\r\n"]).encode("latin-1"))
        while left and (piece := source.read1(min(left, PIECE))):
            server.sendall(piece)
            left -= len(piece)
        return True


def hang_up(end: socket.socket) -> None:
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def pass_replies(server: socket.socket, client: socket.socket, faults: list[Fault]) -> None:
    outlet, inlet = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(inlet, fcntl.F_SETPIPE_SZ, PIECE // 4)
    with suppress(OSError):
        while left := os.splice(server.fileno(), inlet, PIECE):
            if faults:
                client.sendall(os.read(outlet, left)[: -1 if faults[0] is Fault.CUT_REPLY else 0])
                break
            while left:
                left -= os.splice(outlet, client.fileno(), left)
    hang_up(client)
    os.close(outlet)
    os.close(inlet)
