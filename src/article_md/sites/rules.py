"""The rules of each host, and which of them apply to an article."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class HostRules:
    """The rules in force for one host. The fields are the keys of its table."""

    extractor: str | None = None
    site_name: str | None = None
    language: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    drop: tuple[str, ...] = ()

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @property
    def digest(self) -> str | None:
        """It changes with what the rules say, and not with how their file is written."""
        given = {key: value for key, value in vars(self).items() if value}
        return sha256(json.dumps(given).encode()).hexdigest()[:16] if given else None


NO_RULES = HostRules()


class SiteRules:
    """Every host's table. Not a dataclass, because Prefect would walk all of it for each task."""

    def __init__(self, tables: dict[str, dict[str, Any]]) -> None:
        self._tables = tables

    def for_host(self, host: str | None) -> HostRules:
        """Each key comes from the most specific table that has it."""
        if not host:
            return NO_RULES
        labels = host_key(host).split(".")
        merged: dict[str, Any] = {}
        for start in reversed(range(len(labels))):
            merged |= self._tables.get(".".join(labels[start:]), {})
        return HostRules(**merged)


def host_key(host: str) -> str:
    """One spelling for a host, whatever its letter case or script."""
    host = host.lower().removesuffix(".")[-253:]  # no real name is longer
    if not host.isascii():
        with suppress(UnicodeError):
            return host.encode("idna").decode()
    return host
