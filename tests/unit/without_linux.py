"""Import the modules that are named, in a Python that lacks what macOS lacks. It prints those that fail."""

import ctypes
import importlib
import re
import sys

# Each library's names that only Linux has.
LINUX_ONLY = {
    "os": r"sched_[gs]et(aff|sched|param).*|pipe2|waitid|memfd_create|pidfd_open|setns|unshare|CLONE_.*|"
    r"O_(PATH|TMPFILE|DIRECT)|posix_f.*|POSIX_FADV_.*|fdatasync|splice|SPLICE_.*|eventfd.*|.*xattr|copy_file_range",
    "socket": r"AF_(PACKET|NETLINK|VSOCK)|PACKET_.*|ETH_P_.*|SOCK_(CLOEXEC|NONBLOCK)|SO_(PEERCRED|MARK|PRIORITY)",
    "signal": r"SIG(RTMIN|RTMAX|PWR|POLL)|sigtimedwait|sigwaitinfo|pidfd_send_signal",
    "time": r"CLOCK_(BOOTTIME|TAI)|pthread_getcpuclockid",
    "fcntl": r"F_[GS]ETPIPE_SZ",
    "mmap": r"MAP_POPULATE|MADV_HUGEPAGE",
    "resource": r"prlimit|RUSAGE_THREAD",
    "select": r"epoll|EPOLL.*",
}


def hide(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith(("/proc", "/sys")):
        raise FileNotFoundError(arguments[0])
    if event == "ctypes.dlopen" and "libc.so" in str(arguments[0]):
        raise OSError(f"there is no {arguments[0]}")
    if event == "ctypes.dlsym" and isinstance(arguments[0], ctypes.CDLL) and "Py" not in str(arguments[1]):
        raise AttributeError(f"this libc has no {arguments[1]}")


def main():
    # These adapt to the system themselves.
    for library in ("ansible.plugins.action", "ansible.module_utils.basic", "pandas"):
        importlib.import_module(library)
    for library, pattern in LINUX_ONLY.items():
        module = importlib.import_module(library)
        for name in filter(re.compile(pattern).fullmatch, dir(module)):
            delattr(module, name)
    sys.addaudithook(hide)
    for name in sys.argv[1:]:
        try:
            importlib.import_module(name)
        except Exception as error:
            print(name, repr(error))


if __name__ == "__main__":
    main()
