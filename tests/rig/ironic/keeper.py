"""Lets a test do to Ironic what the loss of its pod does: `POST /lose-database`."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer

from rig.processes import Services


def serve(services: Services, lose_database: Callable[[], None]) -> str:
    """Returns the URL to post to. The answer comes when the new Ironic is up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            lose_database()
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    server = services.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/lose-database"
