"""What tests put between Varve and a catalog's server, to watch, change or lose what passes."""

import http.client
import json
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from bench.proxy import LATE_SECONDS, Fault, hang_up
from bench.server import LOOPBACK


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def is_commit(self) -> bool:
        return self.method == "POST" and b'"requirements"' in self.body


@dataclass
class Reply:
    status: int
    json: Any = None
    headers: dict[str, str] = field(default_factory=dict)


def refusal(status: int, message: str = "Refused") -> Reply:
    return Reply(status, {"error": {"message": message, "type": "SomeException", "code": status}})


class RestRelay:
    """`handle` answers each request, by default with `forward`; its None hangs up.

    The server's configuration lacks the endpoints that hold any text in `hidden`. Without its own, Varve's server is
    taken for another's.
    """

    def __init__(self, target_port: int, hidden: tuple[str, ...] = ()) -> None:
        self.handle: Callable[[Request], Reply | None] = self.forward
        self.hidden = hidden
        self.requests: list[Request] = []
        self._target_port = target_port
        relay = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self) -> None:
                relay._answer(self)

            do_GET = do_HEAD = do_POST = do_DELETE = answer

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        self.uri = f"http://{LOOPBACK}:{self._server.server_port}/iceberg"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def forward(self, request: Request) -> Reply:
        with closing(http.client.HTTPConnection(LOOPBACK, self._target_port, timeout=60)) as connection:
            connection.request(request.method, request.target, request.body or None, request.headers)
            response = connection.getresponse()
            reply = Reply(response.status, json.loads(response.read() or "null"))
        if etag := response.getheader("ETag"):
            reply.headers["ETag"] = etag
        if request.path.endswith("/v1/config") and reply.status == 200:
            endpoints = reply.json["endpoints"]
            reply.json["endpoints"] = [item for item in endpoints if not any(text in item for text in self.hidden)]
        return reply

    def at_next_commit(self, handle: Callable[[Request], Reply | None]) -> None:
        def choose(request: Request) -> Reply | None:
            if not request.is_commit:
                return self.forward(request)
            self.handle = self.forward
            return handle(request)

        self.handle = choose

    def _answer(self, client: BaseHTTPRequestHandler) -> None:
        headers = {name.lower(): value for name, value in client.headers.items()}
        request = Request(
            client.command, client.path, headers, client.rfile.read(int(headers.get("content-length", 0)))
        )
        self.requests.append(request)
        reply = self.handle(request)
        if reply is None:
            client.close_connection = True
            return
        body = b"" if reply.json is None else json.dumps(reply.json).encode()
        client.send_response(reply.status)
        for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
            client.send_header(name, value)
        client.end_headers()
        client.wfile.write(body)


class PostgresRelay:
    """Does `fault` to the next COMMIT, then calls `meanwhile` before the client learns of it.

    Or `spoil` picks the messages, and may answer one in the server's place. Either way the connection then ends.
    """

    def __init__(self, target_port: int) -> None:
        self.fault: Fault | None = None
        self.meanwhile: Callable[[], object] = lambda: None
        self.is_down = False
        self.spoil: Callable[[bytes], Fault | bytes | None] = self._spoil_commit
        # Held while a spoilt message is on its way.
        self.in_transit = threading.Lock()
        self._target_port = target_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port = int(self._listener.getsockname()[1])
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        hang_up(self._listener)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                if self.is_down:
                    client.close()
                else:
                    threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _spoil_commit(self, message: bytes) -> Fault | None:
        if not message.endswith(b"COMMIT\0"):
            return None
        fault, self.fault = self.fault, None
        return fault

    def _serve(self, client: socket.socket) -> None:
        with client, socket.create_connection((LOOPBACK, self._target_port)) as server, suppress(OSError):
            faults: list[Fault] = []
            replies = threading.Thread(target=self._pass_replies, args=[server, client, faults], daemon=True)
            replies.start()
            fault = None
            with suppress(OSError):
                while (message := client.recv(65536)) and not (fault := self.spoil(message)):
                    server.sendall(message)
            faults.append(fault if isinstance(fault, Fault) else Fault.DROP)
            with self.in_transit, suppress(OSError):
                if isinstance(fault, bytes):
                    client.sendall(fault)
                elif fault and fault is not Fault.DROP:
                    if fault is Fault.LATE:
                        hang_up(client)
                        time.sleep(LATE_SECONDS)
                    server.sendall(message)
                    replies.join()
            hang_up(server)
            replies.join()
            if fault:
                self.meanwhile()

    @staticmethod
    def _pass_replies(server: socket.socket, client: socket.socket, faults: list[Fault]) -> None:
        with suppress(OSError):
            while (message := server.recv(65536)) and not faults:
                client.sendall(message)
            if faults == [Fault.CUT_REPLY]:
                client.sendall(message[:-1])
        if not faults:
            hang_up(client)
