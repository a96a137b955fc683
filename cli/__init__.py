"""Typer commands that parse, call the library and render."""

NATIVE_WINDOWS = ("win32", "cygwin", "msys")
