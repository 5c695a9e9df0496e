"""Tells a visitor who sits at this machine from everyone else."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st

from gbviz.ui.runtime import internals

# A proxy connects from this machine on someone else's behalf, and adds one of these.
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-", "true-client-ip")


def is_local() -> bool:
    """Whether the page that is being drawn goes to a visitor on this machine."""
    if not internals.is_served():
        return True
    # Streamlit gives None for a connection from this machine.
    return is_local_request(st.context.ip_address or "127.0.0.1", st.context.headers)


def is_local_request(address: str, headers: Mapping[str, str]) -> bool:
    """Whether it comes from this machine, by a loopback name, and through no proxy."""
    headers = {name.lower(): value for name, value in headers.items()}
    if any(name.startswith(PROXY_HEADERS) for name in headers):
        return False
    # A proxy may rewrite Host without a trace, but Origin is still the page's public address.
    host = "//" + headers.get("host", "")
    try:
        names = [urlsplit(url).hostname or "" for url in (host, headers.get("origin", host))]
        return all(map(_is_loopback, (address.removeprefix("::ffff:"), *names)))
    except ValueError:  # another name than localhost, or none
        return False


def _is_loopback(name: str) -> bool:
    """Whether a host is localhost or a loopback address. Any other name raises ValueError."""
    return name == "localhost" or ip_address(name).is_loopback
