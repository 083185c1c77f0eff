"""Size-limited JSON messages over a socket. Nothing is ever unpickled."""

import socket
from collections.abc import Callable
from typing import Any

from mlbyhand.marking.limits import POLL_SECONDS
from mlbyhand.marking.values import from_json, to_json

MAX_MESSAGE_BYTES = 32 * 2**20
_HEADER_BYTES = 4
_MALFORMED = (ValueError, TypeError, KeyError, OverflowError, RecursionError)


class ChannelError(Exception):
    """The other end has gone, or sent something that is no message."""


class HungUp(ChannelError):
    """The other end has gone."""


class Channel:
    def __init__(self, connection: socket.socket, *accepted: type) -> None:
        self._connection, self._accepted = connection, accepted
        self._received = bytearray()
        self._watch: Callable[[], None] = lambda: None

    def while_waiting(self, watch: Callable[[], None]) -> None:
        """`watch` is called often during every transfer, and may raise to end it."""
        self._watch = watch
        self._connection.settimeout(POLL_SECONDS)

    def send(self, message: Any) -> None:
        body = to_json(message).encode()
        rest = memoryview(len(body).to_bytes(_HEADER_BYTES) + body)
        while rest:
            rest = rest[self._attempt(self._connection.send, rest) or 0 :]

    def receive(self) -> Any:
        size = int.from_bytes(self._read(_HEADER_BYTES))
        if size > MAX_MESSAGE_BYTES:
            raise ChannelError
        try:
            return from_json(self._read(size), *self._accepted)
        except _MALFORMED as error:
            raise ChannelError from error

    def _read(self, size: int) -> bytes:
        while len(self._received) < size:
            part = self._attempt(self._connection.recv, 2**16)
            if part == b"":
                raise HungUp
            self._received += part or b""
        taken = bytes(self._received[:size])
        del self._received[:size]
        return taken

    def _attempt(self, transfer: Callable[[Any], Any], argument: Any) -> Any:
        self._watch()
        try:
            return transfer(argument)
        except TimeoutError:
            return None
        except ConnectionError as error:
            raise HungUp from error
