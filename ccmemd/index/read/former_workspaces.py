"""What the index remembers of workspaces that may be gone."""

from .reader import Reader


def main_checkouts(reader: Reader) -> dict[str, str]:
    """By the path of each worktree that was seen, its main checkout."""
    query = "SELECT path, main_checkout FROM witnesses WHERE main_checkout IS NOT NULL"
    launched = "SELECT worktree, main_checkout FROM launch_checkouts WHERE worktree IS NOT NULL"
    launches = dict(reader.rows(f"{launched} ORDER BY used_at"))
    return launches | dict(reader.rows(f"{query} ORDER BY seen_at"))


def launches_among_worktrees(reader: Reader) -> list[str]:
    """The folders where sessions began that lie in a folder named like one of worktrees."""
    query = "SELECT directory FROM launches WHERE instr(CAST(directory AS TEXT), 'worktrees/')"
    return [directory for (directory,) in reader.rows(query)]


def first_uses(reader: Reader) -> dict[int, float]:
    """By store id, the time of its oldest transcript, or of its oldest note that is no copy."""
    query = """SELECT id, min(mtime_ns) / 1e9 FROM (
            SELECT s.id, r.mtime_ns FROM stores s
                JOIN readings r ON r.root_id = s.root_id AND r.project = s.project
            UNION ALL
            SELECT min(store_id), min(mtime_ns) FROM files WHERE digest IS NOT NULL
                GROUP BY digest HAVING count(DISTINCT store_id) = 1
        ) GROUP BY id"""
    return dict(reader.rows(query))
