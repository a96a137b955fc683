"""What a line of code defines. It goes by the line's shape, as a diff shows no more than that."""

import json
import re

from .cited import Cited

_LONGEST_LINE = 400
_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed"
    r"|open|data|async|suspend|inline|unsafe|extern|partial|readonly|local|virtual|typedef|const"
    r"|enum|pub(?:\(\w+\))?|@\w+) +)*"
)
_NAME = r"([A-Za-z_]\w*+)"
_CONSTANT = r"(_?[A-Z][A-Z0-9_]{2,}+)"
_SHAPES_OF_A_NAME = [
    # def parse, class Parser, func (p *Parser) Parse, fun String.parse
    rf"\s*+{_MODIFIERS}(?:def|defp|defmacro|defmodule|class|class_name|struct|enum|interface|trait"
    rf"|protocol|record|object|module|actor|contract|function\*?|func|fn|fun|sub|proc|typealias)"
    rf" +(?:\([^()]*+\) *|<[^<>]*+> *)?(?:\w++\.)*{_NAME}(?= *(?:[(<{{:;\[?!,]|$)| +(?:do|extends"
    r"|implements|with|where|private|internal|constructor|final|@|=))",
    rf"\s*+{_MODIFIERS}type +{_NAME} *(?:[=<\[]|struct|interface|func|\w+$)",
    # A variable is a constant of the program only at the top of a file.
    rf"{_MODIFIERS}(?:const|let|var|val|static) +{_NAME} *(?::[^=]++)?="
    r"(?! *(?:await +)?(?:require|import)\()",
    rf"\s*+{_MODIFIERS}const +{_NAME} *= *(?:async *)?"
    r"(?:function\b|useCallback\(|\([^()]*+\)[^=]*+=>)",
    rf"\s*+{_MODIFIERS}(?:const|static|final|val|let) +(?:[\w<>\[\]]++ +)?{_CONSTANT} *[:=]",
    rf"(?:    |\t)?{_CONSTANT}(?: *:[^=]++| *)= ",
    rf"(?:readonly +)?{_CONSTANT}=",
    rf"# *define +{_NAME}",
    # A method or a C function: a type or a modifier before it, or a body after it.
    rf"\s*+(?:public|private|protected|internal|static) +(?!override)"
    rf"(?:[\w<>\[\],.?*&]++ +)*{_NAME} *\(",
    rf"\s*+(?!(?:return|else|new|await|throw|case|if|for|while|switch|match|go|defer|override)\b)"
    rf"(?:[\w<>\[\]:?*&]++ +[*&]*)*(?:\w++::)?{_NAME}\([^()]*+\)"
    r"(?: *:[^=;{]++| *(?:const|async))? *\{",
    rf"(?:[\w:*&<>]++ +[*&]*)+(?:\w++::)?{_NAME}\([^();]*+\)$",
]
_SHAPES = {
    Cited.NAME: re.compile("|".join(_SHAPES_OF_A_NAME), re.ASCII),
    Cited.MAKE_TARGET: re.compile(r"([\w%][\w%./ -]*+)::?(?![:=])"),
    Cited.JUST_RECIPE: re.compile(r"alias +([\w-]++) *:=|@?([A-Za-z_][\w-]*+)(?: [^:]*+)?:(?!=)"),
    # A dependency has the same shape, but a version for its value.
    Cited.SCRIPT: re.compile(r'"([\w:./-]++)"\s*+:\s*+"(?![\d^~*<>])'),
}
_COMPUTED_TARGET = re.compile(r"^\$[({][^:=\n]*+:(?!=)", re.MULTILINE)
_COMMENT = re.compile(r"^\s*+(?:\*(?:\s|$)|/\*|<!--|-- |\{/\*)|(?:^|\s)(?://|#(?:\s|#))")


def defined_by(line: str, kind: Cited) -> list[str]:
    """The names that a line defines, in a file that holds things of this kind."""
    if kind is Cited.SCRIPT:
        return _SHAPES[kind].findall(line)
    match = _SHAPES[kind].match(line[:_LONGEST_LINE].rstrip())
    return match[match.lastindex or 0].split() if match else []


def commands_in(text: str, kind: Cited) -> set[str]:
    """The targets, recipes or scripts of a whole file. A make target may be a pattern with `%`."""
    if kind is Cited.SCRIPT:
        return keys_of_package(text, "scripts")
    lines = text.split("\n")
    found = {name for line in lines for name in defined_by(line, kind)}
    if _COMPUTED_TARGET.search(text):  # any word of the file may then be a target
        found.update(re.findall(r"[\w./-]+", text))
    return found


def keys_of_package(text: str, section: str) -> set[str]:
    """The keys of one section of a package.json. If it is broken, all that look like one."""
    try:
        return set(json.loads(text).get(section) or ())
    except (ValueError, AttributeError, TypeError, RecursionError):
        return set(defined_by(text, Cited.SCRIPT))


def is_used_in(text: str, name: str) -> bool:
    """Whether code has a name as a whole word, other than in a comment."""
    for match in re.finditer(rf"{re.escape(name)}(?!\w)", text, re.ASCII):
        before = text[max(0, match.start() - _LONGEST_LINE) : match.start()].rpartition("\n")[2]
        is_whole = not (before[-1:].isalnum() or before.endswith("_"))
        if is_whole and not _COMMENT.search(before):
            return True
    return False
