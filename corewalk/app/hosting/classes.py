"""What a class's server remembers between starts: its token, and the addresses at which students joined."""

import hashlib
import ipaddress
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from corewalk.app.hosting.database import create_private
from corewalk.core import machine


def is_loopback(host: str) -> bool:
    """Whether this host name or address always means the local machine."""
    address = _as_address(host)
    return host == "localhost" if address is None else address.is_loopback


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]"))
    return None


class ClassFiles:
    """Attributes:
    token: the same after a restart, so that nobody has to join again.
    is_new: whether the token was made just now.
    """

    def __init__(self, name: str) -> None:
        self.path, self.token, self.is_new = machine.home("data") / "token", secrets.token_urlsafe(16), True
        # If the home folder cannot be written, the class still has a token until the server stops.
        with suppress(OSError, ValueError):
            self.path = _token_file(self.path, hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12])
            create_private(self.path)
            if kept := self.path.read_text("ascii").strip():
                self.token, self.is_new = kept, False
            else:
                self.path.write_text(self.token)

    def address_warning(self, hosts: Sequence[str]) -> str | None:
        """Record this start's addresses, and warn if students may lose their work: cookies go by address."""
        path, before = self.path.with_suffix(".hosts"), list[str]()
        hosts = [each for each in hosts if not is_loopback(each)]
        with suppress(OSError, ValueError):
            before = path.read_text("utf-8").split() if path.exists() else []
            path.write_text("\n".join(hosts or before), "utf-8")
        advice = (
            "To be safe, give this machine a fixed address or a name, and start with --host NAME. Before a "
            "move, have students save a workspace file on the Data page, and open it at the new address."
        )
        if hosts and (gone := [each for each in before if each not in hosts]):
            return (
                f"This class was last served at {', '.join(gone)}. Students' work is tied to that address, "
                f"so here they will find an empty workspace. Serve there again to get it back. {advice}"
            )
        if any(map(_as_address, hosts)):
            return (
                "Students' work is tied to the address in this link. If the network gives this machine "
                f"another address, they will find an empty workspace. {advice}"
            )
        return None


@cache
def class_on(port: int, first_path: str) -> ClassFiles:
    """The files of the class that this process serves. An unnamed class is identified by port and path."""
    return ClassFiles(os.environ.get(machine.CLASS) or f"port {port} {first_path}")


def _token_file(first: Path, digest: str) -> Path:
    """The first class that is served has the file `token`, and each later one a file of its own."""
    owner = first.with_suffix(".class")
    first.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError), owner.open("x") as claim:
        claim.write(digest)
    return first if owner.read_text("ascii") == digest else first.with_name(f"token-{digest}")
