"""Each relink as a record of its own, so that a project's stores stay joined."""

import json
import os
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "relinks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("bond", sa.Text(), nullable=False),
        sa.Column("through", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("operation_id", sa.Integer()),
        sa.Column("is_automatic", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("is_undone", sa.Boolean(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    stores = {row.id: row for row in _run("SELECT * FROM stores")}
    earlier = [
        (at, number, store_id, workspace, state != "done")
        for number, at, state, listed in _run("SELECT id, at, state, relinks FROM operations")
        for store_id, _, workspace in json.loads(listed or "[]")
        if state != "applying" and store_id in stores
    ]
    journalled = {(store_id, to) for _, _, store_id, to, is_undone in earlier if not is_undone}
    for store in stores.values():  # its operation may have expired
        if (to := _text(store.relinked_to)) and (store.id, to) not in journalled:
            query = "SELECT max(at) FROM file_events WHERE id <= ?"
            at = _run(query, store.relinked_through)[0][0] or 0
            earlier.append((max(at, store.existing_at or 0), None, store.id, to, False))
    for at, number, store_id, to, is_undone in sorted(earlier, key=lambda one: one[0]):
        store = stores[store_id]
        if heir := _heir(list(stores.values()), store, to, number):
            through = _run("SELECT max(id) FROM file_events WHERE at <= ?", at)[0][0] or 0
            bond = _bond(store, _text(heir.path), to, at)
            path = to if to.isprintable() else os.fsencode(to)
            row = store_id, heir.folder, path, bond, through, at, number, is_undone
            _run("INSERT INTO relinks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?)", *row)


def _heir(stores: list[Any], old: Any, to: str, operation: int | None) -> Any:
    """The store of that workspace or of the nearest above it, best one that was written to."""
    written = [
        _text(p) for (p,) in _run("SELECT path FROM steps WHERE operation_id = ?", operation)
    ]
    kinds = ("team",) if old.kind == "team" else ("project", "custom")
    ranked = []
    for store in stores:
        path, folder = _text(store.path), _text(store.real_folder)
        if store.id != old.id and store.root_id == old.root_id and store.kind in kinds:
            was_written = any(file.startswith(f"{folder}/") for file in written)
            is_above = bool(path) and to.startswith(f"{path}/") and (was_written or not operation)
            if path == to or is_above or was_written and not _has_several(operation):
                ranked.append(((was_written, path == to, len(path), store.id), store))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _has_several(operation: int | None) -> bool:
    summary = _run("SELECT summary FROM operations WHERE id = ?", operation)[0][0]
    return bool(summary == "Relink every moved store")


def _bond(store: Any, heirs_path: str, to: str, at: float) -> str:
    query = "SELECT status, reason FROM spans WHERE store_id = ? AND since <= ? ORDER BY id DESC"
    status, reason = next(iter(_run(query, store.id, at)), (store.status, store.reason))
    path = _text(store.path)
    if status != "EXISTING" or path == to or heirs_path and path.startswith(f"{heirs_path}/"):
        return "moved"
    return "replaced" if reason == "replaced" else "copied"


def _run(query: str, *parameters: object) -> list[Any]:
    result = op.get_bind().exec_driver_sql(query, parameters)
    return list(result) if result.returns_rows else []


def _text(value: str | bytes | None) -> str:
    return os.fsdecode(value or "")
