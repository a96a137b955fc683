"""What each tool of the MCP server answers."""

from collections.abc import Callable

from mcp.server.mcpserver.exceptions import ToolError

from .. import config
from ..errors import Failure, explain, is_from_below
from ..index.read import Reader
from ..recall import model_files, page, search
from ..recall.question import Question
from ..sessions.scope import Scope
from ..text.remedy import Remedy
from ..text.tokens import estimate
from . import memory_reports, quoting
from .current_turn import find_earlier
from .timed_index import TimedIndex


class ToolAnswers:
    """The tools of one server, which keeps to the project in `folder` unless asked for others."""

    def __init__(self, folder: str, session: str | None) -> None:
        self._folder = folder
        self._session = session
        self._index = TimedIndex()

    def recall(self, question: str, budget: int, all_projects: bool) -> str:
        def answer(reader: Reader) -> str:
            asked = Question(question)
            if not asked.words:
                raise Failure("the question has no word to look for")
            recalled = find_earlier(reader, asked, self._scope(all_projects), self._session)
            if recalled.unread:
                self._index.finish_indexing()
            remark = _why_by_words_alone()
            room = quoting.room_in(budget) - estimate(remark)
            return remark + page.compose(recalled, asked.words, room).markdown

        return self._quoted(answer, budget)

    def around(self, passage_id: str, budget: int, all_projects: bool) -> str:
        def answer(reader: Reader) -> str:
            recalled = search.surrounding(
                reader, passage_id, self._scope(all_projects), waits=False
            )
            return page.stretch(recalled, quoting.room_in(budget)).markdown

        return self._quoted(answer, budget)

    def note_history(self, note: str, project: str | None, budget: int) -> str:
        def answer(reader: Reader) -> str:
            return memory_reports.note_history(reader, self._folder, project, note, budget)

        return self._quoted(answer, budget)

    def health(self, budget: int) -> str:
        room = quoting.room_in(budget)
        return self._quoted(
            lambda reader: memory_reports.health(reader, self._folder, room), budget
        )

    def _scope(self, all_projects: bool) -> Scope:
        return Scope() if all_projects else Scope(here=self._folder, is_one_project=True)

    def _quoted(self, answer: Callable[[Reader], str], budget: int) -> str:
        try:
            return quoting.quoted(self._index.ask(answer), budget)
        except Exception as error:
            raise ToolError(quoting.fitted(_in_words(error), quoting.room_in(budget))) from None


def _why_by_words_alone() -> str:
    """Return a line that says why the configured model cannot be used, if it cannot.

    Recall's other warnings are not passed on, since they name other projects' files.
    """
    try:
        model = config.load().recall_model
        if model:
            model_files.require_extra()
            model_files.locate(model)
    except Failure as failure:
        return f"Searched by words alone: {_in_words(failure)}\n"
    return ""


def _in_words(error: Exception) -> str:
    if isinstance(error, Failure):
        return "\n".join([error.cause, *(str(Remedy.of(advice)) for advice in error.advice)])
    if is_from_below(error):
        return explain(error)
    return f"a bug in ccmemd, {type(error).__name__}: {explain(error)}"
