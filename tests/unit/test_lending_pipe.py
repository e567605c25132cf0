import os
import threading

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.generators.lending_pipe import LendingPipe


def test_a_slow_reader_gets_each_piece_although_the_writer_has_let_go_of_it():
    pipe, sizes, read = LendingPipe(), [700_000, 50, 90_000, 3_000_000, 4097] * 6, bytearray()

    def read_all():
        while piece := os.read(pipe.source, 4096):
            read.extend(piece)

    (reader := threading.Thread(target=read_all)).start()
    for number, size in enumerate(sizes):
        pipe.write(memoryview(bytearray([number]) * size))
    pipe.close()
    reader.join()
    os.close(pipe.source)
    is_whole = read == b"".join(bytes([number]) * size for number, size in enumerate(sizes))
    assert is_whole


def test_a_reader_that_has_gone_breaks_the_pipe():
    pipe = LendingPipe()
    os.close(pipe.source)
    with pytest.raises(BrokenPipeError):
        pipe.write(memoryview(bytearray(10)))
    pipe.close()
