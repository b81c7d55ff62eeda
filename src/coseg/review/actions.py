"""What the page asks of a session. It repeats what is unanswered, so each action has a name."""

import threading
from typing import Any, Literal

import msgspec

from coseg.core.errors import CosegError
from coseg.core.prompts import BoxPrompt, Point, Stroke
from coseg.review.session import Reply, Session


class _Action(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    id: str


class _OnPhoto(_Action):
    photo: int


class Draw(_OnPhoto, tag="draw"):
    prompt: Point | BoxPrompt | Stroke


class Withdraw(_OnPhoto, tag="withdraw"):
    prompt: Point | BoxPrompt


class Mark(_OnPhoto, tag="mark"):
    verdict: Literal["correct", "absent", "keep", "thaw", "reset"]


class Command(_Action, tag="command"):
    name: Literal["undo", "redo", "save"]


Action = Draw | Withdraw | Mark | Command


class Actions:
    """Carries out each action once, however often it arrives."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.Lock()
        self._outcomes: dict[str, dict[str, Any]] = {}

    def perform(self, actions: list[Action]) -> Reply:
        """The reply to the last of them: its photo and new outline, or an ``error``."""
        reply: Reply = {}
        with self._lock:
            for action in actions:
                if (known := self._outcomes.get(action.id)) is not None:
                    reply = known
                    continue
                try:
                    reply = self._reply_to(action)
                except CosegError as error:
                    reply = {"error": str(error)}
                self._outcomes[action.id] = {k: v for k, v in reply.items() if k != "outline"}
        return reply

    def _reply_to(self, action: Action) -> Reply:
        session = self._session
        if isinstance(action, Command):
            return getattr(session, action.name)() or {}
        if not 0 <= (index := action.photo) < len(session.board.states):
            raise CosegError(f"There is no photo {index}. Reload the page.")
        match action:
            case Draw(prompt=step):
                return session.draw(index, step)
            case Withdraw(prompt=selection):
                return session.withdraw(index, selection)
            case Mark(verdict="correct" | "absent"):
                return session.freeze(index, is_absent=action.verdict == "absent")
        reply: Reply = getattr(session, action.verdict)(index)
        return reply
