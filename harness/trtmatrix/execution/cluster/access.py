"""Where a cluster is and how it is reached. Whoever can connect to Dask can run code on all of it."""

import importlib.util
import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from trtmatrix.errors import BadInput

LOOPBACK = "127.0.0.1"

_PORT = 8786


@dataclass(frozen=True)
class TlsFiles:
    """The PEM files for TLS: the authority's certificate, our own, and its key."""

    authority: Path
    certificate: Path
    key: Path


@dataclass(frozen=True)
class Access:
    """The address of a cluster's scheduler, and the TLS files for connecting to it."""

    host: str
    port: int
    tls: TlsFiles | None
    waived: bool = False
    """The user has accepted plain TCP beyond loopback."""

    @property
    def scheme(self) -> str:
        return "tls" if self.tls else "tcp"

    @property
    def address(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    """Return whether a host name or address is this machine's loopback."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def hidden_loopback(host: str) -> str | None:
    """Return the loopback address that a name leads to here, if it has no other and is not `localhost`.

    Debian and Ubuntu map a machine's own name to 127.0.1.1 in /etc/hosts.
    """
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return None
    return addresses[0] if all(map(is_loopback, addresses)) and not is_loopback(host) else None


def read_certificates(authority: Path | None, certificate: Path | None, key: Path | None) -> TlsFiles | None:
    """Check and return the TLS files. `certificate` stands in for a missing authority or key file."""
    if certificate is None:
        if authority or key:
            raise BadInput("--tls-ca-file and --tls-key need --tls-cert.")
        return None
    found = TlsFiles(*((file or certificate).expanduser() for file in (authority, certificate, key)))
    for file in (found.authority, found.certificate, found.key):
        if not file.is_file():
            raise BadInput(f"{file} is not a file. TLS needs a certificate and its key, as PEM files.")
    try:
        # An empty password, since OpenSSL would otherwise wait for one to be typed.
        ssl.create_default_context(cafile=found.authority).load_cert_chain(found.certificate, found.key, "")
    except OSError as error:
        files = ", ".join(dict.fromkeys(map(str, (found.authority, found.certificate, found.key))))
        raise BadInput(
            f"{files}: TLS needs PEM certificates and the matching key, with no password ({error.strerror})."
        ) from error
    return found


def read_access(text: str, tls: TlsFiles | None, *, waived: bool) -> Access:
    """Parse [tcp://|tls://][HOST][:PORT], or a port alone. Refuse plain TCP beyond loopback unless waived."""
    if "@" in text:
        raise BadInput(f"an address takes no user or password. Write one such as lab-server:{_PORT}.")
    typed = text.strip().lower()
    typed = f":{typed}" if typed.isdecimal() else typed
    try:
        url = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = url.hostname or LOOPBACK, _PORT if url.port is None else url.port
        plain = not (url.path.strip("/") or url.query or url.fragment or " " in host)
        if not plain or url.scheme not in ("", "tcp", "tls"):
            raise ValueError(typed)
    except ValueError:
        raise BadInput(f'"{text}" is not an address. Write one such as lab-server:{_PORT}.') from None
    if tls and (waived or url.scheme == "tcp"):
        raise BadInput(f"--tls-cert contradicts {'--no-tls' if waived else 'tcp://'}. Keep one.")
    if not tls and url.scheme == "tls":
        raise BadInput(f"{text} needs a certificate. Give --tls-cert and --tls-key.")
    if not (tls or waived or is_loopback(host)):
        raise BadInput(
            f"{host} is beyond loopback, where plain TCP lets anyone on the network run code on the cluster."
            " Give --tls-cert and --tls-key, or accept that with --no-tls."
        )
    if importlib.util.find_spec("distributed") is None:
        raise BadInput('a cluster needs Dask. In a clone of trtmatrix, run `pip install ".[cluster]"`.')
    return Access(host, port, tls, waived)
