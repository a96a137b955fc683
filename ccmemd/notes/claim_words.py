"""The words by which a sentence is read as a claim, as `text/words.py` spells them.

A language that is not here still has its numbers and its tools compared.
"""

from ..text.words import FUNCTION_WORDS, word_list

NEGATIONS = word_list(
    """no not never dont doesnt cannot cant mustnt shouldnt wont isnt arent avoid forbidden
    prohibited banned disallowed
    nicht nie niemals kein keine keinen verboten  jamais pas interdit  nunca jamás prohibido
    não proibido  не нельзя никогда запрещено ніколи  لا ممنوع عدم لن ليس"""
)
# Each says no to another word.
OPPOSITES = {"disabled": "enabled", "disable": "enable", "optional": "required"}
# They make a sentence a rule, and add nothing to what it is about.
INSISTING = word_list(
    """always ever must should prefer prefers preferred want wants need needs allowed ok okay fine
    immer stets  toujours  siempre  sempre  всегда обязательно можно нужно надо завжди
    دائما أبدا ابدا يجب"""
)
FILLERS = (FUNCTION_WORDS - {"before", "after", "if"}) | word_list(
    """use uses used using every each longer now currently still please user sure make remember
    via through s file files
    der die das den dem ein eine ist sind wir für mit auf im verwenden benutzen nutzen
    le la les un une des du est ne sur dans pour avec utiliser utilise
    el los las una es en para con de del usa usar uses o os um uma é na em com
    в на для и с это мы используй используем использовать используется использует
    في على من هو هي استخدم تستخدم يستخدم نستخدم"""
)

# Chinese and Japanese have no spaces and Korean joins its endings, so these are parts of words.
CJK_NEGATIONS = (
    r"不要|不得|不能|不可以?|不应该?|不允许|不再|禁止|严禁|切勿|请勿|避免|从不|绝不|不(?![同仅过断久])"
    r"|してはいけない|しないこと|しないで(?:ください)?|しません|しない|ない"
    r"|(?:하지|지)? ?(?:않\w*|말 ?것|말아\w*|마세요|마라)|금지\w*"
)
CJK_FILLERS = (
    r"总是|始终|永远|一律|必须|务必|应该|应当|可以|允许|使用|绝对|[的是为了请要用在中都]"
    r"|必ず|常に|絶対に?|すること|します|する|です|使う|使わ|[はをがにでの]"
    r"|항상|반드시|절대로?|필수\w*|사용\w*|\b(?:은|는|을|를|이|가|로|이다|입니다|것)\b"
)

# What one would choose only one of. After the bar are the words that go without saying.
_CHOICES = """
    npm pnpm yarn bun | package packages manager install installing dependencies repo project js
    pip uv poetry pipenv conda pdm | package packages manager manage managed install installing \
        dependencies python repo project
    jest vitest mocha jasmine ava | test tests testing runner framework written write run
    pytest unittest nose | test tests testing runner framework written write run python
    tabs spaces | indent indentation indented code
    mysql postgres sqlite mongodb mariadb | database db
    black ruff yapf autopep8 | code
    prettier biome dprint | code
    webpack vite esbuild rollup parcel | bundler
    redux zustand mobx jotai | management
    vercel netlify heroku |
    bash zsh fish |
    single double |
    camelcase pascalcase snakecase kebabcase |
    main master |
    true false |
    monday tuesday wednesday thursday friday saturday sunday |
    english german french spanish portuguese italian russian chinese japanese korean arabic |
"""
CHOICES = {
    option: (line.split()[0], word_list(line.partition("|")[2]))
    for line in _CHOICES.strip().split("\n")
    for option in line.partition("|")[0].split()
}
"""By option: the name of its choice, and the words that go without saying."""

SPELLINGS = {
    "postgresql": "postgres",
    "db": "database",
    "max": "maximum",
    "min": "minimum",
    "repository": "repo",
    "development": "dev",
    "production": "prod",
    "locally": "local",
    "localhost": "local",
    **{f"{day}days": f"{day}day" for day in ("mon", "tues", "wednes", "thurs", "fri")},
}
NUMBER_WORDS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "ten": "10"}
# By unit: what it measures, and how much of it.
UNITS = {
    unit: (measure, size)
    for measure, size, units in [
        ("time", 1, "ms milliseconds"),
        ("time", 1000, "s sec secs second seconds"),
        ("time", 60_000, "min mins minute minutes"),
        ("time", 3_600_000, "h hr hrs hour hours"),
        ("time", 86_400_000, "day days"),
        ("time", 604_800_000, "week weeks"),
        ("size", 1, "kb kib"),
        ("size", 1 << 10, "mb mib"),
        ("size", 1 << 20, "gb gib"),
    ]
    for unit in units.split()
}

# Two sentences that name different members of one of these are about different things.
SCOPES = [
    "dev local staging uat prod ci",
    "unit integration e2e",
    "frontend backend mobile web api admin docs worker client server",
    "ios android linux macos windows wsl",
    "python typescript javascript go rust java ruby yaml makefile",
    "legacy current",
]
# In the name of a note or a heading, these say nothing of its subject.
NO_SUBJECT = word_list(
    """md memory index feedback project reference note notes rule rules fact facts old new older
    newer one two first second other setup config settings conventions overview info"""
)
# A heading or a lead-in with one of these is followed by what is past or only possible.
NOT_IN_FORCE = word_list(
    """before old previous previously formerly history historical changelog superseded deprecated
    obsolete outdated rejected alternative alternatives option options example examples
    todo if when unless"""
)
# Under one of these, or a negation, a sentence may show what not to do.
WARNING = word_list(
    """bad wrong incorrect anti antipattern antipatterns mistake mistakes pitfall pitfalls symptom
    symptoms problem bug why"""
)
# A sentence with one of these tells of what happened, which a later event does not contradict.
PAST = word_list(
    """was were had did didnt wasnt previously formerly originally earlier ago passed passing failed
    found added removed fixed merged shipped completed done updated created verified took ran"""
)
# A sentence with one of these gives one value among several.
ONE_OF_MANY = word_list(
    "also too can may support supports supported accepts works include includes offers has have"
)
# A number after one of these names a thing, and is not its value.
NUMBERING = word_list(
    """phase step plan pr issue ticket task part stage round batch wave slice sprint session day
    week chapter section page line lines item option case rule tier level layer figure table
    milestone iteration commit migration adr id"""
)
# A number before one of these counts what there was on the day.
TALLIED = word_list("tests files commits errors warnings failures findings assertions")
# They say that there is a value, and a sentence means the same with any of them.
LINKING = word_list("run runs running listen listens lives located set")
DIRECTIONS = word_list("to into from")
