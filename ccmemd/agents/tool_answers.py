"""What each tool of the MCP server answers."""

import functools
from collections.abc import Callable

from mcp.server.mcpserver.exceptions import ToolError

from .. import config
from ..errors import Failure
from ..index.read import Reader
from ..sessions.recall import model_files, page
from ..sessions.recall.words import keywords
from ..sessions.scope import Scope
from . import memory_reports, quoting
from .current_turn import find_earlier
from .timed_index import TimedIndex, in_words


class ToolAnswers:
    def __init__(self, folder: str, session: str | None) -> None:
        self._folder = folder
        self._session = session
        self._index = TimedIndex()

    def recall(self, question: str, budget: int, all_projects: bool) -> str:
        def answer(reader: Reader) -> str:
            if not (words := keywords(question)):
                raise Failure("the question has no word to look for")
            scope, room = self._scope(all_projects), quoting.room_in(budget)
            passages = find_earlier(reader, question, scope, self._session)
            remark = _why_by_words_alone()
            return remark + page.compose(passages, words, room - page.estimate(remark)).markdown

        return self._quoted(answer, budget)

    def around(self, passage_id: str, budget: int, all_projects: bool) -> str:
        scope, room = self._scope(all_projects), quoting.room_in(budget)
        return self._quoted(lambda r: page.around(r, passage_id, scope, room).markdown, budget)

    def note_history(self, note: str, project: str | None, budget: int) -> str:
        history = memory_reports.note_history
        return self._quoted(lambda r: history(r, self._folder, project, note, budget), budget)

    def health(self, budget: int) -> str:
        return self._quoted(functools.partial(memory_reports.health, folder=self._folder), budget)

    def _scope(self, all_projects: bool) -> Scope:
        return Scope() if all_projects else Scope(here=self._folder, is_one_project=True)

    def _quoted(self, answer: Callable[[Reader], str], budget: int) -> str:
        try:
            return quoting.quoted(self._index.ask(answer), budget)
        except Exception as error:
            raise ToolError(quoting.fitted(in_words(error), quoting.room_in(budget))) from None


def _why_by_words_alone() -> str:
    """Recall's other warnings are not passed on, since they name other projects' files."""
    try:
        if model := config.load().recall_model:
            model_files.require_extra()
            model_files.locate(model)
    except Failure as failure:
        return f"Searched by words alone: {in_words(failure)}\n"
    return ""
