"""Tar files with members that no ordinary tool would pack."""

import io
import tarfile


def plain(name, data=b"text"):
    member = tarfile.TarInfo(str(name))
    member.size = len(data)
    return member, data


def link(name, target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, str(target)
    return member, b""


def hard_link(name, target):
    return link(name, target, tarfile.LNKTYPE)


def tarball(*members, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as tar:
        for member, data in members:
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()
