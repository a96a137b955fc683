"""Delivering notices, on a thread for each channel so that a hung one delays nothing else."""

import logging
import math
import threading

from ccmemd.config import Config
from ccmemd.errors import explain
from ccmemd.index.database import Index
from ccmemd.notices import channels, delivery

_RETRY_AFTER_ERROR = 30.0
log = logging.getLogger(__name__)


class Courier:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._config = Config()
        self._bells: dict[str, threading.Event] = {}

    def send_out(self, config: Config) -> None:
        self._config = config
        for name in delivery.waiting_channels():
            if name not in self._bells:
                self._bells[name] = threading.Event()
                threading.Thread(target=self._serve, args=[name], daemon=True).start()
            self._bells[name].set()

    def _serve(self, name: str) -> None:
        bell, wait = self._bells[name], math.inf
        while True:
            bell.wait(None if wait == math.inf else wait)
            bell.clear()
            try:
                send = channels.configured(self._config).get(name)
                wait = delivery.deliver(self._index, self._config, name, send) if send else math.inf
            except Exception as error:  # the notice is still in the index
                log.warning("cannot deliver by %s: %s", name, explain(error))
                wait = _RETRY_AFTER_ERROR
