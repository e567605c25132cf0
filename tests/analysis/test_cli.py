import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_a_reader_that_has_left_changes_no_exit_code(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "suribench", "summarize", HERE / "format-1", "--out", tmp_path]
    with os.fdopen(writer) as pipe:
        done = subprocess.run(
            command, cwd=HERE.parents[1] / "analysis", stdout=pipe, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, done.stderr) == (0, b"")
