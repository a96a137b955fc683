"""Credentials that were lately written to a note, or that live on in its kept versions."""

from collections.abc import Iterator

from ...checks.dismissed import is_dismissed
from ...index.read import Store
from ...notes.incidents import Credential, kept_credentials, new_credentials
from ...text.display import named, short_path
from ...text.remedy import Remedy
from ...text.times import ago
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds, summed_up
from ..situation import Situation

_NOTICE = NoticeTitles(
    "secret", "A credential was written to memory", "Credentials were written to {} stores"
)
SECRET = ConcernKind(
    "secret", Severity.ERROR, "Credentials", "Revoke them.", _NOTICE, finding="secret"
)
KEPT_SECRET = ConcernKind(
    "kept-secret",
    Severity.WARNING,
    "Kept credentials",
    "Earlier versions hold them.",
    _NOTICE,
    finding="secret-kept",
)


@finds(SECRET, KEPT_SECRET)
def credentials(situation: Situation) -> Iterator[Concern]:
    reader = situation.reader
    written = {one.store.id: one for one in new_credentials(reader) if situation.is_news(one.at)}
    found = []
    for kept in kept_credentials(reader):
        if not situation.is_news(kept.at):
            continue
        concern = _kept(situation, kept)
        latest = written.get(kept.store.id)
        if latest and latest.file == kept.file and latest.event <= kept.event:
            # Its notice is still due: the model has read it, and a version holds it.
            concern = concern._replace(since=latest.at, episode=str(latest.event))
            del written[kept.store.id]
        if not is_dismissed(reader, kept.store, KEPT_SECRET.finding, kept.file, str(kept.event)):
            found.append(concern)
    for credential in list(written.values()):
        if _is_only_in_old_copies(situation, credential):
            found.append(_kept(situation, credential))
            del written[credential.store.id]
    many = (
        f"Credentials were taken out of {len(found):,} notes, but kept versions hold them until "
        "you run `ccmemd forget`."
    )
    yield from summed_up(found, many, Remedy("To list them", ("check",)))

    found = [
        _written(situation, credential)
        for credential in written.values()
        if not situation.has_dismissed(credential.store, SECRET.finding)
    ]
    many = f"Credentials were written to {len(found):,} stores."
    yield from summed_up(found, many, Remedy("To list them", ("check",)))


def _is_only_in_old_copies(situation: Situation, credential: Credential) -> bool:
    """Whether it came before a relink, and the project's own note is clean by now."""
    if not situation.projects.lineage.earlier(credential.store):
        return False
    return not _holds_one(situation, credential.store, credential.file)


def _with_old_copies(situation: Situation, credential: Credential) -> list[Store]:
    """The project's earlier stores in which the note still holds a credential."""
    earlier = situation.projects.lineage.earlier(credential.store)
    return [store for store in earlier if _holds_one(situation, store, credential.file)]


def _holds_one(situation: Situation, store: Store, file: str) -> bool:
    from ...secrets import gate

    last = situation.reader.last_event(store.id, file)
    content = situation.reader.content(last.digest) if last and last.event != "deleted" else None
    return bool(content and gate.credentials_in(file, content))


def _written(situation: Situation, credential: Credential) -> Concern:
    store = credential.store
    steps = "Revoke it and take it out; then `ccmemd forget` erases the kept versions."
    return Concern(
        SECRET,
        situation.projects.of(store),
        f"{store.label} got a credential in a note. {steps}",
        (Remedy("To see where it is", ("check", store.selector)),),
        since=credential.at,
        brief=f"written to a note {ago(credential.at)}",
        notes=1,
        episode=str(credential.event),
    )


def _kept(situation: Situation, credential: Credential) -> Concern:
    from ... import secrets

    store = credential.store
    sentence = "To erase that"
    copies = [short_path(one.folder) for one in _with_old_copies(situation, credential)]
    if copies:
        sentence = f"A relink left a copy of the note in {named(copies)}. Delete that, and then run"
    remedy = credential.forgetting(sentence)
    if secrets.find(credential.file):
        remedy = Remedy("To see how to erase that", ("check", store.selector, "--show-secrets"))
    return Concern(
        KEPT_SECRET,
        situation.projects.of(store),
        f"A credential was taken out of a note of {store.label}, "
        "but a kept version still holds it.",
        (remedy,),
        since=credential.at,
        brief=f"taken out of a note {ago(credential.at)}",
        notes=1,
    )
