"""A reverse proxy on loopback, of the kinds that people put before Streamlit."""

import queue
import re
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def proxy(server, *, keeps_host=True, prefix="", delay=0.0):
    """Its port. It takes `prefix` off each path, adds no header, and holds a socket's replies for `delay`."""
    upstream = urlsplit(server)

    class Connection(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n")).decode("latin-1")
            method, _, rest = head.partition(" ")
            if not rest.startswith(f"{prefix}/"):
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                return
            head, is_socket = f"{method} {rest.removeprefix(prefix)}", "upgrade: websocket" in head.lower()
            if not keeps_host:
                head = re.sub(r"(?im)^host: .*", f"Host: {upstream.netloc}\r", head)
            if not is_socket:
                head = re.sub(r"(?im)^connection: .*\n", "", head) + "Connection: close\r\n"
            with socket.create_connection((upstream.hostname, upstream.port)) as onward:
                onward.sendall(f"{head}\r\n".encode("latin-1"))
                threading.Thread(target=_carry, args=(self.rfile.read1, onward, 0), daemon=True).start()
                _carry(onward.recv, self.connection, delay * is_socket)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection, bind_and_activate=False) as listener:
        listener.daemon_threads, listener.request_queue_size = True, 100
        listener.server_bind()
        listener.server_activate()
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        yield listener.server_address[1]
        listener.shutdown()


def _carry(read, target, delay):
    on_the_way = queue.SimpleQueue()

    def receive():
        with suppress(OSError, ValueError):
            while data := read(2**16):
                on_the_way.put((time.monotonic() + delay, data))
        on_the_way.put(None)

    threading.Thread(target=receive, daemon=True).start()
    with suppress(OSError):
        for due, data in iter(on_the_way.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)
