"""The codes of the findings. Every scan loads these, and nothing else of the package."""

FILE_CODE = "stale-reference"
NAME_CODE = "stale-name"
COMMAND_CODE = "stale-command"
