"""Keep the bytecode of Ansible's modules. Only a sweep's tasks have this file on their PYTHONPATH.

Ansible sends each task as a zip of sources. Compiling them anew is most of the time that a trial's tasks take.
"""

import contextlib
import hashlib
import importlib.util
import marshal
import os
import sys
import zipimport
from pathlib import Path

# Emptied by a reboot, so a power cut leaves no broken file.
CACHE = Path("/run/suribench-bytecode")


class Payload(zipimport.zipimporter):
    def __init__(self, path):
        if "_payload.zip" not in path:
            raise ImportError(path)
        super().__init__(path)

    def find_spec(self, fullname, target=None):
        try:
            is_package = self.is_package(fullname)
        except ImportError:
            return None
        stem = f"{self.archive}/{self.prefix}{fullname.rpartition('.')[2]}"
        origin, folders = (f"{stem}/__init__.py", [stem]) if is_package else (f"{stem}.py", None)
        return importlib.util.spec_from_file_location(fullname, origin, loader=self, submodule_search_locations=folders)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(self.get_code(module.__spec__.name), vars(module))

    def get_code(self, fullname):
        source = self.get_source(fullname)
        file = CACHE / hashlib.sha256(f"{sys.version} {fullname} {source}".encode()).hexdigest()
        with contextlib.suppress(OSError):
            return marshal.loads(file.read_bytes())
        code = compile(source, f"{fullname.replace('.', '/')}.py", "exec", dont_inherit=True)
        # Only root can use the cache.
        with contextlib.suppress(OSError):
            CACHE.mkdir(mode=0o700, exist_ok=True)
            partial = file.with_suffix(f".{os.getpid()}")
            partial.write_bytes(marshal.dumps(code))
            partial.replace(file)
        return code


sys.path_hooks.insert(0, Payload)
