"""Each kind of damage: how to build it, what DSH does with it, and what the doctor should make of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from . import in_homes, in_logs
from .patient import PROMPTS, Dialogue, Patient


class Fatal(str):
    """A pattern for what DSH says when it cannot start, or can list nothing."""


# What DSH does with a conversation. Any other symptom is a pattern for its refusal to open it.
OPENS, UNLISTED, UNGROUPED, UNTITLED = "^opens$", "^unlisted$", "^ungrouped$", "^untitled$"


@dataclass(frozen=True)
class Damage:
    build: Callable[[Patient], object]
    finding: str | None
    outcome: Literal["auto", "consent", "report"] | None
    old: str | None
    """The symptom on 0.1.0-rc.8. None where that release cannot have it."""
    new: str | None
    """The symptom on 0.2.1. 0.1.5 has it too, but is like the old one on a bad first frame and an unknown event."""
    keeps: Callable[[Dialogue], Dialogue] | None = list
    """What is left of the dialogue afterwards. None when there is nothing to continue."""

    @property
    def name(self) -> str:
        return self.build.__name__

    def symptom(self, kind: str) -> str | None:
        like_old = self.old in (NOT_ONE_HEADER, NO_MAGIC) or self.build is in_logs.append_unknown_event
        is_old = kind == "0.1.0-rc.8" or (kind == "0.1.5" and like_old)
        return self.old if is_old else self.new


def everywhere(symptom: str) -> tuple[str, str]:
    return symptom, symptom


def without_the_second_reply(dialogue: Dialogue) -> Dialogue:
    """Its prompt is recovered from the inbox."""
    return dialogue[:3] + dialogue[-2:]


def up_to_the_tool_call(dialogue: Dialogue) -> Dialogue:
    return dialogue[:-3]


def with_replacement_character(dialogue: Dialogue) -> Dialogue:
    return [(role, text + "\ufffd" if text == PROMPTS[2] else text) for role, text in dialogue]


NOT_ONE_HEADER = Fatal("first frame is not exactly one header line")
NO_MAGIC = Fatal("invalid frame magic at byte 0")
BAD_TAIL = everywhere("invalid frame magic at byte [1-9]")
NOT_IGNORABLE = "not marked ignorable"
SEQ_GAP = everywhere("seq gap")
WRONG_PLACE = everywhere(Fatal("header id .* and cwd identify"))
NOT_JSON = everywhere(Fatal("is not valid JSON"))
INCONSISTENT = everywhere(Fatal("workspace domain is inconsistent"))

# In an order in which all can be built in one home: what makes a record file unreadable comes last.
DAMAGE = [
    Damage(in_logs.tear_last_frame, None, None, OPENS, OPENS),
    Damage(in_logs.recompress_as_one_frame, "first-frame", "auto", NOT_ONE_HEADER, UNLISTED),
    Damage(in_logs.drop_newline_after_header, "first-frame", "auto", NOT_ONE_HEADER, UNLISTED),
    Damage(in_logs.drop_header, "lost-header", "consent", NOT_ONE_HEADER, UNLISTED),
    Damage(in_logs.store_as_plain_text, "plain-under-zstd-name", "auto", NO_MAGIC, UNLISTED),
    Damage(in_logs.fill_with_zeros, "unreadable", "consent", NO_MAGIC, UNLISTED, keeps=None),
    Damage(in_logs.empty, "empty-log", "report", UNLISTED, UNLISTED, keeps=None),
    Damage(in_logs.append_zeros, "trailing-zeros", "auto", *BAD_TAIL),
    Damage(in_logs.append_junk, "trailing-junk", "consent", *BAD_TAIL),
    Damage(in_logs.flip_a_byte_in_the_tool_result, "bad-frame", "consent", *everywhere("failed validation")),
    Damage(in_logs.insert_half_a_line, "bad-frame", "consent", *everywhere("unparsable committed event")),
    Damage(in_logs.close_a_live_turn, "forked-log", "consent", *SEQ_GAP),
    Damage(in_logs.repeat_a_batch, "repeated-batch", "auto", *SEQ_GAP),
    Damage(in_logs.drop_the_tool_result, "hole", "consent", *SEQ_GAP),
    Damage(in_logs.drop_the_second_turn, "hole", "consent", *SEQ_GAP, without_the_second_reply),
    Damage(in_logs.repeat_the_last_step_end, "repeated-batch", "auto", *everywhere("torn JSONL record")),
    Damage(in_logs.end_after_the_tool_call, None, None, OPENS, OPENS, up_to_the_tool_call),
    Damage(in_logs.remove_a_prompt_that_was_never_queued, "broken-inbox", "consent", *everywhere("inbox splice")),
    Damage(in_logs.append_unknown_event, "unknown-event", "consent", NOT_IGNORABLE, None),
    Damage(in_logs.append_unknown_event, "newer-event", "report", None, NOT_IGNORABLE, keeps=None),
    Damage(in_logs.use_a_plugins_source_kind, None, None, None, OPENS),
    Damage(in_logs.blank_the_call_id, "empty-call-id", "consent", *everywhere("tool source")),
    Damage(
        in_logs.end_a_prompt_in_half_a_character, "lone-surrogate", "consent", OPENS, OPENS, with_replacement_character
    ),
    Damage(in_logs.add_newer_format, "too-new", "report", OPENS, UNLISTED, keeps=None),
    Damage(
        in_logs.name_a_missing_preset,
        "preset-missing",
        "report",
        *everywhere('preset "uninstalled" not found|Unknown agent preset'),
        keeps=None,
    ),
    Damage(in_homes.move_to_another_project, "misplaced", "auto", *WRONG_PLACE),
    Damage(in_homes.trade_places_with_another, "misplaced", "auto", *WRONG_PLACE),
    Damage(in_homes.move_to_a_trash_among_the_projects, "in-foreign-trash", "consent", *WRONG_PLACE, keeps=None),
    Damage(in_homes.copy_to_another_project, "duplicate", "auto", *everywhere(Fatal("duplicate JSONL session id"))),
    Damage(in_homes.copy_and_continue_both, "diverged", "consent", *WRONG_PLACE),
    Damage(in_homes.add_a_longer_plain_log, "wrong-encoding", "auto", *everywhere(Fatal("configured for compression"))),
    Damage(in_homes.name_it_format_3, "wrong-format-name", "auto", UNLISTED, Fatal("filename identifies v3")),
    Damage(in_homes.leave_a_loose_copy, "loose-log", "consent", *everywhere(Fatal("unsupported flat-file layout"))),
    Damage(in_homes.litter, None, None, OPENS, OPENS),
    Damage(in_homes.leave_a_conflict_copy, "conflict-copy", "report", OPENS, OPENS),
    Damage(in_homes.drop_from_its_workspace, "missing-membership", "auto", UNGROUPED, UNGROUPED),
    Damage(in_homes.remove_the_directory, "ghost", "auto", UNLISTED, UNLISTED, keeps=None),
    Damage(in_homes.misdirect_the_cache_record, "stale-cache", "auto", UNTITLED, UNTITLED),
    Damage(in_homes.list_in_two_workspaces, "registry-contradiction", "auto", *INCONSISTENT),
    Damage(in_homes.order_an_unknown_workspace, "registry-contradiction", "auto", *INCONSISTENT),
    Damage(in_homes.give_two_workspaces_one_folder, "workspace-twice", "consent", *INCONSISTENT),
    Damage(in_homes.make_the_members_a_string, "registry-wrong-type", "auto", *everywhere(Fatal("match its schema"))),
    Damage(in_homes.add_byte_order_mark, "registry-encoding", "auto", *NOT_JSON),
    Damage(in_homes.zero_the_cache, "cache-unreadable", "auto", Fatal("is not valid JSON"), None),
    Damage(in_homes.zero_the_cache, "stale-cache", "auto", None, UNTITLED),
]

# It hides all other damage to the registry.
LOST_REGISTRY = Damage(in_homes.zero_the_registry, "registry-unreadable", "consent", *NOT_JSON)

# In logs of 0.1.0-rc.8, which opens them all. `new` is what 0.2.1 says when it migrates them.
REFUSED_AFTER_UPGRADE = [
    Damage(in_logs.turn_an_event_into_a_plugins, "unknown-event", "consent", OPENS, "even when ignorable"),
    Damage(in_logs.add_member_to_permission, "extra-member", "consent", OPENS, "has unexpected member"),
    Damage(in_logs.add_member_to_source, "extra-member", "consent", OPENS, "has unexpected member"),
    Damage(in_logs.use_a_plugins_source_kind, "source-kind", "consent", OPENS, "unclassified message source"),
]
