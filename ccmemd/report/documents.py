"""The report as Markdown and as a web page, from the templates."""

import base64
import hashlib
import re
from typing import Any

import jinja2
from markupsafe import Markup

from .. import __version__
from ..projects.usage import Freshness
from ..text import display, times
from .build import Report
from .happenings import KINDS
from .periods import AGE_NAMES, STATUS_NAMES, gaps


def as_markdown(report: Report) -> str:
    return _render(_environment(autoescape=False), "report.md", report)


def as_html(report: Report) -> str:
    from . import charts, timelines

    environment = _environment(autoescape=True)
    script = environment.get_template("report.js").render()
    return _render(
        environment,
        "report.html",
        report,
        charts=charts.draw(report),
        timeline=timelines.Scale(report.start, report.now),
        script=Markup(script),
        # The page's policy lets this one script run, and nothing be fetched.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _render(environment: jinja2.Environment, name: str, report: Report, **more: Any) -> str:
    return environment.get_template(name).render(
        report=report,
        counts=report.counts(),
        gaps=gaps(report.periods),
        statuses=STATUS_NAMES,
        ages=AGE_NAMES,
        kinds=KINDS,
        freshnesses=list(Freshness),
        version=__version__,
        **more,
    )


def _environment(*, autoescape: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=autoescape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "printable": display.printable,
        "literal": _literal,
        "size": display.size,
        "counted": display.count,
        "number": "{:,}".format,
        "local": times.local,
    }
    return environment


def _literal(text: str) -> str:
    """Other people's text in Markdown: nothing in it is markup, a link, or the end of a cell."""
    return re.sub(r"[\\`*_\[\]<>|~&!#$@:]|(?<=www)\.", r"\\\g<0>", display.printable(text))
