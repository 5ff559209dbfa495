"""A service with a leak, for the agent to look after: `python service.py [PORT]`.

It starts out sick. A restart replaces its program with a fresh one, which is healthy until `POST /leak`.
"""

import json
import os
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

MEMORY_LIMIT = 20_000_000
RESTARTS = int(os.environ.get("SERVICE_RESTARTS", "0"))
STARTED = time.monotonic()

cache = bytearray(MEMORY_LIMIT // 5)


def leak():
    cache.extend(bytes(MEMORY_LIMIT * 95 // 100 - len(cache)))


def memory_percent():
    return len(cache) * 100 // MEMORY_LIMIT


class Handler(BaseHTTPRequestHandler):
    timeout = 5

    def do_GET(self):
        if self.path == "/health":
            is_healthy = memory_percent() < 90
            self.answer(200 if is_healthy else 503, status="healthy" if is_healthy else "unhealthy")
        elif self.path == "/metrics":
            uptime = round(time.monotonic() - STARTED)
            self.answer(200, memory_percent=memory_percent(), uptime_seconds=uptime, restarts=RESTARTS)
        else:
            self.send_error(404)

    def do_POST(self):
        if self.path == "/leak":
            leak()
            self.answer(200, memory_percent=memory_percent())
        elif self.path == "/restart":
            self.answer(202, status="restarting")
            restart(self.server.socket)
        else:
            self.send_error(404)

    def answer(self, code, **fields):
        body = json.dumps(fields).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def restart(listener):
    """The new program inherits the socket, so a request that comes meanwhile waits for it."""
    listener.set_inheritable(True)
    handed_on = {"SERVICE_RESTARTS": str(RESTARTS + 1), "SERVICE_SOCKET": str(listener.fileno())}
    os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | handed_on)


def main():
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8601
    server = HTTPServer(("127.0.0.1", port), Handler, bind_and_activate=not RESTARTS)
    if RESTARTS:
        server.socket = socket.socket(fileno=int(os.environ["SERVICE_SOCKET"]))
    else:
        leak()
    print(
        f"api-gateway is at 127.0.0.1:{server.socket.getsockname()[1]}, after {RESTARTS} restarts", flush=True
    )
    try:
        server.serve_forever()
    except KeyboardInterrupt:
        server.server_close()


if __name__ == "__main__":
    main()
