"""A FUSE filesystem of one folder, `app`, that stops answering while a flag file exists."""

import errno
import os
import sys
import time

from fuse import FUSE, FuseOSError, Operations


class Hanging(Operations):
    def __call__(self, operation, *arguments):
        while os.path.exists(sys.argv[2]):
            time.sleep(0.05)
        return super().__call__(operation, *arguments)

    def getattr(self, path, handle=None):
        if path not in ("/", "/app"):
            raise FuseOSError(errno.ENOENT)
        return {"st_mode": 0o40755, "st_nlink": 2}

    def readdir(self, path, handle):
        return [".", "..", *(["app"] if path == "/" else [])]


if __name__ == "__main__":
    FUSE(Hanging(), sys.argv[1], foreground=True, attr_timeout=0, entry_timeout=0)
