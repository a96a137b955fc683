"""The kinds of concern. Every function under `@finds` in a file of this folder is run."""
