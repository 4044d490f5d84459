"""Stands between the operator and the API server, to fail requests and expire watches."""

import contextlib
import http.client
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rig import kube
from rig.fleet.cluster import Cluster
from rig.processes import Services

EXPIRED = {
    "type": "ERROR",
    "object": {"status": "Failure", "message": "too old", "reason": "Expired", "code": 410},
}


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, services: Services, cluster: Cluster, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.cluster, self.dice = cluster, random.Random(seed)
        # Half of the requests that fail are performed first.
        self.failing_share = 0.0
        # A watch from an earlier era ends in place of its next event, which is lost.
        self.era = 0
        self.failed = self.expired = 0
        self.kubeconfig: Path = services.state / "relay.kubeconfig"
        url = f"http://127.0.0.1:{self.server_port}"
        self.kubeconfig.write_text(kube.kubeconfig_for(url, cluster.ca, "unused"))
        services.enter_context(self)
        threading.Thread(target=self.serve_forever, daemon=True).start()
        services.callback(self.shutdown)


class Handler(BaseHTTPRequestHandler):
    server: Relay
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.upstream = self.server.cluster.connect()
        # Either side may be killed at any moment; the other then sees its connection close.
        with (
            contextlib.closing(self.upstream),
            contextlib.suppress(OSError, http.client.HTTPException),
        ):
            super().handle()

    def relay(self) -> None:
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        luck, share = relay.dice.random(), relay.failing_share
        relay.failed += luck < share
        if luck < share / 2:
            return self.answer(500, b'{"status": "Failure", "message": "bad luck", "code": 500}')
        headers = {**relay.cluster.headers, "Content-Type": "application/json"}
        self.upstream.request(self.command, self.path, body, headers)
        reply = self.upstream.getresponse()
        if luck < share:
            self.close_connection = True
        elif "watch=true" in self.path and reply.status == 200:
            self.stream(reply)
        else:
            self.answer(reply.status, reply.read())

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, reply: http.client.HTTPResponse) -> None:
        era = self.server.era
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        for event in reply:
            if self.server.era != era:
                self.server.expired += 1
                self.wfile.write(json.dumps(EXPIRED).encode() + b"\n")
                return
            self.wfile.write(event)

    def log_message(self, *_: object) -> None:
        pass
