"""For each recipe of `in_history`: how a turn ends on each format, and what the model should get once it is cured."""

from collections.abc import Callable
from dataclasses import dataclass

from rigs.wheels.model import TOOL_ARGUMENT

from ..sent import History, Part
from . import in_history as recipes
from . import in_logs
from .in_history import NEW_TEXT
from .patient import PROMPTS, Patient

# Patterns for `Sent.ending`.
COMPLETES, REFUSED, UNSUPPORTED = "^completed$", "^refused: gateway/internal|^refused: internal", "^UNSUPPORTED_CONTENT"
NO_IMAGE = "^TRANSPORT|^ATTACHMENT_(CORRUPT|NOT_FOUND)"
EMPTY, NAMELESS, REPEATED = "has an empty user message", "has a nameless call", "has a repeated call id"
Endings = tuple[str, str]
"""On the release that wrote the log, and on the current one."""


@dataclass(frozen=True)
class Case:
    build: Callable[[Patient], object]
    finding: str
    """Its kind, wherever a release fails."""
    v0: Endings | None
    v3: Endings | None
    v4: str | None
    sent: Callable[[History], History] = list
    """Makes the cured history of the healthy one."""
    is_exact: bool = True
    """If not, the cure may add a note or put text in another role, provided that the finding says so."""
    source: str = "specimen"
    only: str | None = None
    """The one kind of home that has it."""

    @property
    def name(self) -> str:
        return self.build.__name__

    def endings(self, kind: str) -> Endings | None:
        if self.only not in (None, kind):
            return None
        if kind == "0.2.1":
            return (self.v4, self.v4) if self.v4 else None
        return self.v3 if kind == "0.1.5" else self.v0


def start_of(turn: int, history: History) -> int:
    return history.index(Part("user", "text", PROMPTS[turn - 1]))


def first_turn(history: History) -> History:
    return history[: start_of(2, history)]


def first_and_third_turns(history: History) -> History:
    return first_turn(history) + history[start_of(3, history) :]


def with_a_new_first_reply(history: History) -> History:
    return [history[0], Part("assistant", "text", NEW_TEXT), *history[2:]]


def with_the_plugins_message(history: History) -> History:
    return [*history, Part("user", "text", NEW_TEXT)]


def with_only_the_arguments_of_the_call(history: History) -> History:
    return [part._replace(text=TOOL_ARGUMENT) if part.kind == "call" else part for part in history]


def without_image(number: int) -> Callable[[History], History]:
    def sent(history: History) -> History:
        at = [at for at, part in enumerate(history) if part.kind == "image"][number]
        return history[:at] + history[at + 1 :]

    return sent


def image_cases() -> list[Case]:
    # 0.2.1 does not know the models that v0 logs name, and sends those no image.
    endings = (NO_IMAGE, COMPLETES), (NO_IMAGE, NO_IMAGE), NO_IMAGE
    cases = []
    for number, place in enumerate(("user/message", "tool/result")):
        for fault in (recipes.wrong_type, recipes.wrong_size, recipes.wrong_dimensions):
            cases.append(Case(recipes.spoil_an_image(fault, place), "bad-attachment", *endings, source="pictures"))
        for loss in (recipes.missing_object, recipes.changed_bytes):
            build = recipes.spoil_an_image(loss, place)
            cases.append(Case(build, "bad-attachment", *endings, without_image(number), False, "pictures"))
    return cases


FINE, UNTIL_UPGRADE, NOWHERE = (COMPLETES, COMPLETES), (COMPLETES, REFUSED), (REFUSED, REFUSED)
SENT_EMPTY = (EMPTY, COMPLETES), (EMPTY, COMPLETES), COMPLETES
CARD = UNTIL_UPGRADE, (COMPLETES, UNSUPPORTED), UNSUPPORTED
SENT_NAMELESS = (NAMELESS, REFUSED), (NAMELESS, REFUSED)
# 0.2.1 takes the marker at the end of a v3 log for a torn write, and sends the withdrawn turns again.
REWOUND = UNTIL_UPGRADE, (REFUSED, COMPLETES), REFUSED
REFUSED_BY_ALL = NOWHERE, NOWHERE, REFUSED

CASES = [
    *image_cases(),
    Case(recipes.withdraw_with_an_empty_prompt, "refused-content", *SENT_EMPTY, first_turn, is_exact=False),
    Case(recipes.append_empty_text, "refused-content", *SENT_EMPTY, is_exact=False),
    Case(recipes.add_a_card_to_a_prompt, "refused-content", *CARD, is_exact=False),
    Case(recipes.add_a_card_to_a_result, "refused-content", *CARD, is_exact=False),
    Case(recipes.add_a_card_to_a_reply, "refused-content", UNTIL_UPGRADE, UNTIL_UPGRADE, UNSUPPORTED, is_exact=False),
    Case(recipes.blank_the_name, "nameless-call", *SENT_NAMELESS, NAMELESS, with_only_the_arguments_of_the_call, False),
    Case(
        recipes.blank_the_id_and_the_name, "nameless-call", *REFUSED_BY_ALL, with_only_the_arguments_of_the_call, False
    ),
    Case(recipes.blank_the_name_in_the_reply_only, "nameless-call", *SENT_NAMELESS, REFUSED),
    Case(recipes.rewind_two_turns, "plugin-rewind", *REWOUND, first_turn, is_exact=False),
    Case(recipes.rewind_the_middle_turn, "plugin-rewind", *REWOUND, first_and_third_turns, is_exact=False),
    Case(recipes.replace_the_first_reply, "plugin-rewind", *REWOUND, with_a_new_first_reply, is_exact=False),
    Case(recipes.nest_the_result, "wrong-shape", UNTIL_UPGRADE, UNTIL_UPGRADE, UNSUPPORTED),
    Case(recipes.append_a_plain_string, "wrong-shape", *REFUSED_BY_ALL, with_the_plugins_message),
    Case(recipes.end_a_turn_for_no_reason, "undrawable", NOWHERE, FINE, COMPLETES),
    Case(recipes.give_two_prompts_one_id, "undrawable", FINE, None, None, only="0.1.0-rc.8"),
    Case(recipes.write_in_the_early_form, "early-form", FINE, None, None),
    Case(recipes.early_form_then_an_extra_member, "extra-member", UNTIL_UPGRADE, None, None),
    Case(recipes.early_form_then_an_empty_message, "refused-content", (EMPTY, COMPLETES), None, None, is_exact=False),
    Case(recipes.lose_the_prefix, "lost-prefix", *REFUSED_BY_ALL, source="fork"),
    Case(
        recipes.repeat_a_call_id_in_one_reply,
        "repeated-call-id",
        (REPEATED, REFUSED),
        (REPEATED, REFUSED),
        REFUSED,
        source="calls",
    ),
    # In a log of the newest format it can be DSH's own, which test_sent.py has a test for.
    Case(in_logs.append_unknown_event, "unknown-event", NOWHERE, NOWHERE, None),
]
