"""SIGKILL during a storm of writes, many times over: `python -m tests.soak [ROUNDS]`."""

import sys
import tempfile

from tests.support.home import Home
from tests.support.storm import kill_during_a_storm

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        home = Home(folder)
        try:
            for seed in range(int(sys.argv[1]) if sys.argv[1:] else 100):
                kill_during_a_storm(home, seed)
                print(f"round {seed + 1}: the index equals the disk", flush=True)
        finally:
            home.close()
