"""The `report` command, which shows how fresh the stores have been over time."""

import contextlib
import io
import os
import time
from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.disk import locks
from ccmemd.errors import Failure, explain
from ccmemd.index.read import Reader
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.report.build import Report, build
from ccmemd.report.periods import Unit
from ccmemd.report.spreadsheet import Table, as_csv
from ccmemd.text import display, times

from .. import options
from ..render import output


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    HTML = "html"


_FORMATS = {str(one): one for one in Format}
_FORMATS |= {"txt": Format.TEXT, "md": Format.MARKDOWN, "htm": Format.HTML}


def _parse_format(name: str) -> Format:
    if name.lower() not in _FORMATS:
        raise ValueError(f"{name!r} is not one of {', '.join(Format)}")
    return _FORMATS[name.lower()]


def report(
    store: options.StoreOrAll = None,
    since: float | None = options.moment("--since", "A duration or a date. Default: 90d."),
    unit: Annotated[
        Unit | None, typer.Option("--by", case_sensitive=False, help="The period. Default: day.")
    ] = None,
    chosen: Annotated[
        Format | None,
        typer.Option(
            "--format",
            parser=options.checked(_parse_format),
            metavar="FORMAT",
            autocompletion=lambda: list(Format),
            help="text, json, csv, markdown (md) or html. Default: that of -o, else text.",
        ),
    ] = None,
    file: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    table: Annotated[
        Table | None,
        typer.Option("--table", case_sensitive=False, help="For CSV. Default: periods."),
    ] = None,
    everything: bool = options.flag("--all", "For text: every period, event and store."),
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Show how fresh the stores have been over time, and what happened to them.

    Examples:
      ccmemd report
      ccmemd report -o report.html
      ccmemd report my-app --since 1y --by month
      ccmemd report --table stores -o stores.csv
    """
    file = None if file == "-" else file
    chosen = _format(chosen, as_json, file)
    if table and chosen is not Format.CSV:
        raise typer.BadParameter("it chooses a table for --format csv", param_hint="--table")
    since = time.time() - 90 * times.DAY if since is None else since
    with opening.open_index(cached=cached) as reader:
        if file is not None:
            from ccmemd.projects.output_guard import checked_output

            checked_output(reader, file, options.here())
        subject = None if store is None else find_store(reader, store, options.here())
        facts = build(reader, subject, since, unit or Unit.DAY)
        document = _document(chosen, reader, facts, table or Table.PERIODS)
    with contextlib.ExitStack() as stack:
        if file is not None:
            page = stack.enter_context(contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())))
        if chosen is Format.TEXT:
            from ..render.report_view import print_report

            print_report(facts, every_period=unit is not None, everything=everything)
        elif document is None:
            output.print_json(facts.as_json())
        else:
            output.print_document(document)
    if file is not None:
        _save(file, page.buffer.getvalue())


def _format(chosen: Format | None, as_json: bool, file: str | None) -> Format:
    if as_json and chosen not in (None, Format.JSON):
        raise typer.BadParameter(f"it cannot go with --format {chosen}", param_hint="--json")
    if as_json:
        return Format.JSON
    if chosen or file is None:
        return chosen or Format.TEXT
    extension = os.path.splitext(file)[1].removeprefix(".").lower()
    if extension not in _FORMATS:
        remedy = "end the name in .html, .md, .csv, .json or .txt, or give --format"
        raise typer.BadParameter(remedy, param_hint="-o")
    return _FORMATS[extension]


def _document(chosen: Format, reader: Reader, facts: Report, table: Table) -> str | None:
    """The report in a format, or None for text and JSON, which `output` prints in its own way."""
    if chosen in (Format.TEXT, Format.JSON):
        return None
    if chosen is Format.CSV:
        return as_csv(facts, table)
    from ccmemd.report.documents import as_html, as_markdown
    from ccmemd.report.page import page_of

    return as_html(page_of(reader, facts)) if chosen is Format.HTML else as_markdown(facts)


def _save(file: str, content: bytes) -> None:
    """Writes to a file, pipe or device. A new file is private, since it names every workspace."""
    path = os.path.expanduser(file)
    try:
        with open(path, "wb", opener=locks.open_private) as stream:
            stream.write(content)
    except OSError as error:
        raise Failure(f"cannot write the report: {explain(error)}") from None
    output.warn(f"Wrote {display.short_path(path)}")
