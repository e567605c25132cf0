"""Pack a trial of a real run as a fixture for tests/analysis/test_judge.py.

python tests/record_trial.py results/NAME/trials/TRIAL FIXTURE
"""

import io
import json
import sys
import tarfile
from pathlib import Path

RECORDED = Path(__file__).with_name("analysis") / "recorded"
# The verdict is left out, since the tests must reach it.
LEFT_OUT = ("trial.json", "suricata.yaml")
# These describe the machine that recorded it.
BLANKED = {"kernel": "6.1.0", "kernel_args": "", "mitigations": {}, "system_info": ""}


def blanked(record):
    if isinstance(record, dict):
        return {
            key: BLANKED[key] if value and type(value) is type(BLANKED.get(key)) else blanked(value)
            for key, value in record.items()
        }
    return list(map(blanked, record)) if isinstance(record, list) else record


def record_trial(folder, name):
    RECORDED.mkdir(exist_ok=True)
    with tarfile.open(RECORDED / f"{name}.tar.xz", "w:xz") as archive:
        for file in sorted(file for file in folder.iterdir() if file.is_file() and file.name not in LEFT_OUT):
            content = file.read_bytes()
            if file.suffix == ".json" and file.name != "eve.json":
                content = json.dumps(blanked(json.loads(content))).encode()
            member = tarfile.TarInfo(file.name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    record_trial(Path(sys.argv[1]), sys.argv[2])
