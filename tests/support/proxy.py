"""A proxy on loopback that delays, cuts or drops HTTP requests, or answers some of them itself."""

import asyncio
import re
import threading
from contextlib import contextmanager, suppress

_REQUEST = re.compile(rb"(GET|PUT|HEAD|POST|DELETE) (/\S*) HTTP/1\.1\r\n")
_CODES = {403: "AccessDenied", 503: "SlowDown"}
# The server's reply ends halfway through its body, or no reply ever comes.
CUT, SILENCE = "cut", "silence"


def _answer(fault, method):
    status, text = fault if isinstance(fault, tuple) else (fault, _CODES[fault])
    error = f"<Error><Code>{text}</Code><Message>dummy-access-key</Message></Error>"
    body = text if status == 200 else error
    head = f"HTTP/1.1 {status} No\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head if method == b"HEAD" else head + body).encode()


async def _first_half(start, replies):
    while b"\r\n\r\n" not in start and (more := await replies.read(1 << 18)):
        start += more
    head, gap, body = start.partition(b"\r\n\r\n")
    length = int(re.search(rb"(?i)content-length: (\d+)", head)[1])
    body += await replies.readexactly(length - len(body))
    return head + gap + body[: length // 2]


@contextmanager
def proxy(port, delay=0.0, refuse=lambda method, path: None, rewrite=lambda head: head):
    """Yield the proxy's port.

    `rewrite` may change the head of a request. Then `refuse` may return CUT, SILENCE, or an answer
    in place of the server's: a status, a status and its error code, or 200 and a body.
    """

    async def connect(requests, client):
        replies, server = await asyncio.open_connection("127.0.0.1", port)
        fault = None

        async def pass_requests():
            nonlocal fault
            with suppress(OSError):
                while data := await requests.read(1 << 18):
                    if request := _REQUEST.match(data):
                        await asyncio.sleep(delay)
                        data = rewrite(data)
                        fault = refuse(request[1].decode(), request[2].decode())
                        if fault not in (None, CUT, SILENCE):
                            client.write(_answer(fault, request[1]))
                    if fault in (None, CUT):
                        server.write(data)
            server.close()

        async def pass_replies():
            with suppress(OSError):
                while data := await replies.read(1 << 18):
                    if fault == CUT:
                        client.write(await _first_half(data, replies))
                        break
                    client.write(data)
            client.close()

        with suppress(asyncio.CancelledError):
            await asyncio.gather(pass_requests(), pass_replies())
        client.close()
        server.close()

    async def serve():
        listener = await asyncio.start_server(connect, "127.0.0.1", 0, backlog=512)
        started.append((listener.sockets[0].getsockname()[1], asyncio.get_running_loop()))
        ready.set()
        await stop.wait()
        listener.close()

    started, ready, stop = [], threading.Event(), asyncio.Event()
    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    ready.wait()
    [(proxy_port, loop)] = started
    try:
        yield proxy_port
    finally:
        loop.call_soon_threadsafe(stop.set)
