"""Keeping the box on a target that is reported lost, in case only its looks have changed."""

from __future__ import annotations

from ..backends.interface import Backend, Candidate
from ..media.frame import Frame


class Pursuit:
    """A copy of the backend goes on learning whatever the box has carried on to.

    That may be something that covers the target, so the copy is never kept, and the search uses
    the backend itself.
    """

    def __init__(self, backend: Backend, wanted: bool) -> None:
        self._backend = self.model = backend  # the model is the one that moves the box
        self._wanted = self.possible = wanted

    @property
    def under_way(self) -> bool:
        return self.model is not self._backend

    def learn(self, frame: Frame, found: Candidate) -> None:
        if self.possible:
            self.model = self.model if self.under_way else self._backend.fork()
            self.model.learn(frame, found)

    def give_up(self) -> None:
        """The box no longer carries on from the target's."""
        self.model, self.possible = self._backend, False

    def reset(self) -> None:
        """The box is on the target again."""
        self.model, self.possible = self._backend, self._wanted
