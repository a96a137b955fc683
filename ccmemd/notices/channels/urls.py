"""Apprise URLs. A process sends each, so that it can be timed out and leaves no memory in use."""

import functools
import json
import sys

from ...config import Config
from ...disk.digests import digest_of
from ..notice import Notice
from ..programs import hand_over
from . import Send


def configured(config: Config) -> dict[str, Send]:
    return {
        _name(url): functools.partial(_send, url, config.notify_timeout)
        for url in config.notify_urls
    }


def _name(url: str) -> str:
    """A URL holds its token, so only its scheme is shown."""
    scheme = url.partition("://")[0] if "://" in url else "unknown"
    return f"url {scheme}#{digest_of(url.encode())[:6]}"


def _send(url: str, timeout: float, notice: Notice) -> None:
    message = {"url": url, "title": notice.title, "body": notice.body}
    hand_over(message, [sys.executable, "-P", "-m", __name__], timeout, name="Apprise")


def _main() -> str | None:
    import apprise

    message = json.load(sys.stdin)
    services = apprise.Apprise()
    if not services.add(message["url"]):
        return "it does not understand this URL"
    if not services.notify(
        message["body"], message["title"], body_format=apprise.NotifyFormat.TEXT
    ):
        return "the service could not be reached, or refused the notice"
    return None


if __name__ == "__main__":
    sys.exit(_main())
