"""Delivering notices, on a thread for each channel so that a hung one delays nothing else."""

import logging
import math
import threading

from ccmemd.config import Config
from ccmemd.errors import explain
from ccmemd.index.database import Index
from ccmemd.index.read import Reader
from ccmemd.index.read.outbox import waiting_channels
from ccmemd.notices import channels, delivery

_RETRY_AFTER_ERROR = 30.0
log = logging.getLogger(__name__)


class NoticeDelivery:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._config = Config()
        self._signals: dict[str, threading.Event] = {}

    def send_out(self, config: Config) -> None:
        self._config = config
        with Reader() as reader:
            names = waiting_channels(reader)
        for name in names:
            if name not in self._signals:
                self._signals[name] = threading.Event()
                threading.Thread(target=self._serve, args=[name], daemon=True).start()
            self._signals[name].set()

    def _serve(self, name: str) -> None:
        signal = self._signals[name]
        wait = math.inf
        while True:
            signal.wait(None if wait == math.inf else wait)
            signal.clear()
            try:
                send = channels.configured(self._config).get(name)
                wait = delivery.deliver(self._index, self._config, name, send) if send else math.inf
            except Exception as error:  # the notice is still in the index
                log.warning("cannot deliver by %s: %s", name, explain(error))
                wait = _RETRY_AFTER_ERROR
