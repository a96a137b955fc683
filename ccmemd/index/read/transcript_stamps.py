"""What the index last saw of each project folder's transcripts."""

from .reader import Reader


def transcript_stamps(reader: Reader) -> list[str]:
    """A text for each folder that has transcripts, which changes whenever one of them does."""
    query = """SELECT hex(fingerprint) FROM projects p WHERE EXISTS
        (SELECT 1 FROM readings WHERE root_id = p.root_id AND project = p.name)
        ORDER BY root_id, name"""
    return [stamp for (stamp,) in reader.rows(query)]
