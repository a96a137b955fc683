"""The watcher, the scheduler, the worker and the service's life cycle."""

from . import service, service_setup

__all__ = ["run", "service", "service_setup"]


def run() -> int:
    """Run until stopped. Only this loads the watcher and the scheduler."""
    from .supervisor import Supervisor

    return Supervisor().run()
