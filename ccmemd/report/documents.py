"""The report as Markdown and as a web page, from the templates."""

import base64
import contextlib
import hashlib
import html
import os
import re
from typing import Any

import jinja2
from markupsafe import Markup

from .. import __version__, locations
from ..projects.usage import Freshness
from ..secrets import redact
from ..text import display, times
from ..text.remedy import Remedy
from .build import Report
from .page import ReportPage
from .periods import AGE_NAMES, STATUS_NAMES
from .store_events import KINDS

_OLD_AFTER = 2 * times.DAY  # then the page warns that its figures are not today's


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than rendering. A damaged file or a full disk costs only that time."""

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(Exception):  # what unpickling may raise has no one type
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with contextlib.suppress(OSError):
            locations.make_private(locations.derived_folder())
            locations.make_private(self.directory)
            super().dump_bytecode(bucket)


def as_markdown(report: Report) -> str:
    return _render(_environment(autoescape=False), "report.md", report)


def as_html(page: ReportPage) -> str:
    from . import charts, timelines

    report = page.report
    environment = _environment(autoescape=True)
    has_past = len(report.periods) > 1 and report.standings
    script = environment.get_template("report.js").render()
    return _render(
        environment,
        "report.html",
        report,
        page=page,
        charts=charts.draw(report, of_one_project=bool(page.only)) if has_past else [],
        old_after=_OLD_AFTER,
        Remedy=Remedy,
        timeline=timelines.Scale(report.start, report.now),
        script=Markup(script),
        # The page's policy lets this one script run, and nothing be fetched.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _render(environment: jinja2.Environment, name: str, report: Report, **more: Any) -> str:
    return environment.get_template(name).render(
        report=report,
        counts=report.counts(),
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
        bytecode_cache=_CompiledTemplates(
            os.path.join(locations.derived_folder(), "templates"),
            f"%s.{__version__}.{jinja2.__version__}.{'escaping' if autoescape else 'plain'}",
        ),
        autoescape=autoescape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "printable": display.printable,
        "masked": redact,
        "literal": _literal,
        "size": display.size,
        "counted": display.count,
        "number": "{:,}".format,
        "local": times.local,
        "date": lambda moment: times.local(moment, "%d %b %Y").lstrip("0"),
        "iso": times.iso,
        "duration": times.duration_words,
        "short": display.short_path,
        "path": _path,
        "sentence": _sentence,
    }
    return environment


def _path(text: str) -> Markup:
    """A path as HTML that may break after a slash, with its last part in bold."""
    folders, slash, name = html.escape(display.printable(text)).rpartition("/")
    breakable = (folders + slash).replace("/", "/<wbr>")
    return Markup(f"<code class=path>{breakable}<b>{name}</b></code>")


def _sentence(text: str) -> str:
    return display.printable(text[:1].upper() + text[1:])


def _literal(text: str) -> str:
    """Other people's text in Markdown: nothing in it is markup, a link, or the end of a cell."""
    return re.sub(r"[\\`*_\[\]<>|~&!#$@:]|(?<=www)\.", r"\\\g<0>", display.printable(text))
