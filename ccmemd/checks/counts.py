"""What the checks last found, for commands that cannot afford to run them."""

from ..index.read.reader import Reader

SETUP_MARK = "setup_findings"  # errors and warnings in files outside the stores

# Stores that are links to one folder have the same notes, which count once.
_CURRENT = """
    FROM checkups c CROSS JOIN v_stores s ON s.id = c.store_id
    WHERE s.status != 'REMOVED' AND ({condition}) GROUP BY coalesce(s.real_folder, s.folder)"""


def totals(reader: Reader) -> dict[str, int]:
    found = _CURRENT.format(condition="note_errors + note_warnings + place_errors + place_warnings")
    query = f"""
        SELECT coalesce(sum(errors), 0), coalesce(sum(warnings), 0) FROM (
            SELECT max(note_errors) + sum(place_errors) AS errors,
                max(note_warnings) + sum(place_warnings) AS warnings {found})"""
    errors, warnings = next(reader.rows(query))
    setup_errors, setup_warnings = reader.mark(SETUP_MARK) or (0, 0)
    return {"errors": errors + setup_errors, "warnings": warnings + setup_warnings}


def overflowing(reader: Reader) -> dict[int, str]:
    """By store id: a token that lasts while MEMORY.md stays past the load limit, and no longer."""
    past_the_limit = _CURRENT.format(condition="overflow IS NOT NULL")
    return dict(reader.rows(f"SELECT min(store_id), overflow {past_the_limit}"))
