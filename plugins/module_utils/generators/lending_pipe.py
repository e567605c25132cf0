"""A pipe whose reader takes the bytes from the writer's own memory, which saves a copy of all traffic."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
from collections import deque

F_SETPIPE_SZ, PIPE_BYTES = 1031, 1 << 20
LIBC = ctypes.CDLL(None, use_errno=True)


class LendingPipe:
    """The object must live until the reader has finished, and buffers that were written must not change."""

    def __init__(self) -> None:
        self.source, self._sink = os.pipe()
        fcntl.fcntl(self._sink, F_SETPIPE_SZ, PIPE_BYTES)
        self._lent: deque[memoryview] = deque()

    def write(self, content: memoryview) -> None:
        self._lent.append(content)
        start, left = ctypes.addressof(ctypes.c_char.from_buffer(content)), len(content)
        while left:
            taken = LIBC.vmsplice(self._sink, (ctypes.c_size_t * 2)(start, left), ctypes.c_size_t(1), 0)
            if taken >= 0:
                start, left = start + taken, left - taken
            elif (number := ctypes.get_errno()) != errno.EINTR:
                raise OSError(number, os.strerror(number))
        # A buffer has been read, and can be let go, once a whole pipe's worth of bytes has followed it.
        while sum(map(len, self._lent)) - len(self._lent[0]) >= PIPE_BYTES:
            self._lent.popleft()

    def close(self) -> None:
        if self._sink >= 0:
            os.close(self._sink)
        self._sink = -1
