"""stranger.py ADDRESS:PORT...: sends each port what a scanner or a stray client would. It then says
"sent", and keeps a silent connection and a half-spoken one to each open until its input ends."""

import contextlib
import random
import socket
import struct
import sys

NOISE = random.Random(1)
JUNK = [
    b"",
    b"GET / HTTP/1.0\r\n\r\n",
    bytes(4096),
    b"\xff" * 4096,
    *(NOISE.randbytes(size) for size in (1, 7, 8, 9, 32, 64, 300, 5000, 200000) for _ in range(2)),
]
RESET_ON_CLOSE = struct.pack("ii", 1, 0)


def connect(target):
    address, port = target.split(":")
    return socket.create_connection((address, int(port)), timeout=10)


def main():
    kept = []
    for target in sys.argv[1:]:
        for number, junk in enumerate(JUNK):
            with connect(target) as connection, contextlib.suppress(ConnectionError, TimeoutError):
                if number % 2:
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
                connection.sendall(junk)
        kept += [connect(target), connect(target)]
        kept[-1].sendall(b"abc")
    print("sent", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
