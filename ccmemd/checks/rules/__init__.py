"""The checks. Any function under `@check` in any module here is found and run."""
