import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering import certificate
from trtmatrix.errors import BadInput
from trtmatrix.execution.cluster.access import is_loopback, read_access, read_certificates


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("", "tcp://127.0.0.1:8786"),
        ("9000", "tcp://127.0.0.1:9000"),
        (":9000", "tcp://127.0.0.1:9000"),
        (" TCP://LocalHost:9000/ ", "tcp://localhost:9000"),
        ("[::1]", "tcp://[::1]:8786"),
    ],
)
def test_addresses_default_to_loopback(typed, address):
    assert read_access(typed, None, waived=False).address == address


@pytest.mark.parametrize(
    "host", ["lab-server", "0.0.0.0", "[::]", "192.0.2.1", "127.0.0.1.example", "localhost.example"]
)
def test_beyond_loopback_tls_is_needed_unless_it_is_waived(host):
    with pytest.raises(BadInput, match=r"--tls-cert.*--no-tls"):
        read_access(host, None, waived=False)
    assert read_access(host, None, waived=True).address == f"tcp://{host}:8786"


@given(st.text("tcpls:/[]@.?# 0127ax"))
def test_no_text_gets_plain_tcp_beyond_loopback(text):
    try:
        access = read_access(text, None, waived=False)
    except BadInput:
        return
    assert is_loopback(access.host)
    assert read_access(access.address, None, waived=False) == access


def test_certificates_are_checked_before_anything_connects(tmp_path):
    certificate(tmp_path / "a"), certificate(tmp_path / "b")
    tls = read_certificates(None, tmp_path / "a/lab.pem", tmp_path / "a/lab.key")
    assert read_access("lab-server", tls, waived=False).address == "tls://lab-server:8786"
    for key, message in (("b/lab.key", "matching key"), ("absent", "is not a file"), ("a/lab.pem", "PEM")):
        with pytest.raises(BadInput, match=message):
            read_certificates(None, tmp_path / "a/lab.pem", tmp_path / key)
    for text, given_tls, waived in (("tcp://x", tls, False), ("x", tls, True), ("tls://x", None, True)):
        with pytest.raises(BadInput, match="--tls-cert"):
            read_access(text, given_tls, waived=waived)
