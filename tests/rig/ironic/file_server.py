"""Serves the images. Whatever is asked for below `/moved` redirects to the same path without it.

Usage: file_server.py PORT FOLDER
"""

import functools
import sys
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from typing import BinaryIO


class Handler(SimpleHTTPRequestHandler):
    def send_head(self) -> BytesIO | BinaryIO | None:
        if not self.path.startswith("/moved/"):
            return super().send_head()
        self.send_response(HTTPStatus.FOUND)
        self.send_header("Location", self.path.removeprefix("/moved"))
        self.send_header("Content-Length", "0")
        self.end_headers()
        return None


if __name__ == "__main__":
    port, folder = sys.argv[1:]
    handler = functools.partial(Handler, directory=folder)
    ThreadingHTTPServer(("127.0.0.1", int(port)), handler).serve_forever()
