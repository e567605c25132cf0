# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _engine_test
short_description: (private) Install configurations and rules on a receiver, and let Suricata test them
description: Files and test results are named by content, so each is made once.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  configs: {description: "The text of each configuration, by its hash.", type: dict, required: true}
  tests: {description: "What to test, by a key that covers all that the result depends on.", type: dict, required: true}
  lookups: {description: "For each binary, settings to look for in it.", type: dict, default: {}}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.order import EngineTest
from ..module_utils.suricata import process as suricata
from ..module_utils.trial.confinement import confine_to
from ..module_utils.trial.folders import CONFIGS, RULES
from ..module_utils.trial.processes import die_with_parent

TEST_DEADLINE_S = 1800
# Each test of a large ruleset takes gigabytes.
MOST_AT_ONCE = 4
# For the test of a configuration alone, which Suricata 3.0 fails without a rule.
ONE_RULE = 'alert ip any any -> any any (msg:"suribench"; sid:1;)\n'


def write_once(path: Path, text: str) -> bool:
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return False
    draft = path.with_name(f"{path.name}.partial")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
    return True


def unpack_rules(name: str) -> None:
    if not (RULES / name).exists():
        unpacked = RULES / f"{name}.partial"
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.mkdir()
        shutil.unpack_archive(str(RULES / f"{name}.tar.gz"), unpacked)
        unpacked.rename(RULES / name)


def before_test(logs: Path) -> None:
    die_with_parent()
    confine_to(logs)


def run_test(key: str, engine: EngineTest) -> dict[str, Any]:
    remembered = CONFIGS / f"{key}.json"
    if remembered.exists():
        return json.loads(remembered.read_text())
    with tempfile.TemporaryDirectory() as logs:
        one_rule = Path(logs, "one.rules")
        one_rule.write_text(ONE_RULE)
        command = suricata.command(engine, Path(logs), None if engine["with_rules"] else one_rule)
        suricata.seed_data(engine, Path(logs))
        done = subprocess.run(
            [*command, "-T"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TEST_DEADLINE_S,
            preexec_fn=partial(before_test, Path(logs)),
            check=False,
        )
    result = {"status": done.returncode, "console": done.stdout}
    # A failure is not cached, since it may be a passing fault of the host. Rejected rules stay rejected.
    if done.returncode == 0 or (
        engine["with_rules"] and done.returncode > 0 and suricata.RULES_LOADED.search(done.stdout)
    ):
        write_once(remembered, json.dumps(result))
    return result


def settings_named_by(binary: str, settings: list[str]) -> list[str]:
    content = Path(binary).read_bytes()
    return [setting for setting in settings if f"\0{setting}\0".encode() in content]


def main() -> None:
    module = AnsibleModule(
        {
            "configs": {"type": "dict", "required": True},
            "tests": {"type": "dict", "required": True},
            "lookups": {"type": "dict", "default": {}},
        }
    )
    tests = module.params["tests"]
    CONFIGS.mkdir(mode=0o700, exist_ok=True)
    written = [write_once(CONFIGS / f"{name}.yaml", text) for name, text in module.params["configs"].items()]
    for folder in {folder for engine in tests.values() for folder in suricata.input_folders(engine)}:
        unpack_rules(folder.name)
    with ThreadPoolExecutor(min(MOST_AT_ONCE, os.cpu_count() or 1)) as pool:
        results = dict(zip(tests, pool.map(run_test, tests, tests.values())))
    found = {binary: settings_named_by(binary, keys) for binary, keys in module.params["lookups"].items()}
    module.exit_json(changed=any(written), tests=results, found=found)


if __name__ == "__main__":
    main()
