"""Damage to what the model is sent, in logs of any format."""

import base64
from collections.abc import Callable
from pathlib import Path

from rigs.system import local
from rigs.wheels.client import Json
from rigs.wheels.host import VERSIONS
from rigs.wheels.populate import png

from ..attachments import object_path, references
from ..homes import Project
from ..hosts import Host, WheelHost
from ..messages import (
    holder_of,
    is_prompt,
    message_of,
    parts_of_call,
    plugins_message,
    plugins_reply,
    replacing,
    surface,
    text,
    use_early_form,
)
from . import in_logs
from .patient import Patient

NEW_TEXT = "Words of a plugin"
CARD = {"type": "demo-card"}
ImageFault = Callable[[Json, Path], object]
"""Takes a reference and the file of its object."""


def pictures_and_calls(host: Host, alpha: Project) -> dict[str, str]:
    """Extends a ward. `calls` has a reply with two calls, and `pictures` an image in a prompt and one in a result."""
    calls = host.create(alpha.id, "Count [one] [two]")
    host.say(calls, "And where? [tool] [reason]")
    pictures = host.request("session/create", workspaceId=alpha.id)["sessionId"]
    if isinstance(host, WheelHost) and host.running.version == VERSIONS[0]:
        vision = {"provider": "deepseek-official", "model": "deepseek-v4-flash-vision-exp"}
        host.request("session/selectModel", sessionId=pictures, **vision)
    host.say(pictures, "What colour is this?", png())
    (local(alpha.path) / "picture.png").write_bytes(base64.b64decode(png(b"\xff\0\0")["data"]))
    host.say(pictures, "And the file? [look]")
    return {"calls": calls, "pictures": pictures}


def wrong_type(reference: Json, _: Path) -> None:
    reference["mediaType"] = "image/jpeg"


def wrong_size(reference: Json, _: Path) -> None:
    reference["bytes"] += 1


def wrong_dimensions(reference: Json, _: Path) -> None:
    reference.update(width=640, height=480)


def missing_object(_: Json, file: Path) -> None:
    file.unlink()


def changed_bytes(_: Json, file: Path) -> None:
    file.write_bytes(bytes(file.stat().st_size))


def spoil_an_image(fault: ImageFault, event_type: str) -> Callable[[Patient], None]:
    def build(patient: Patient) -> None:
        with patient.events() as events:
            (reference,) = references([event for event in events if event["type"] == event_type])
            fault(reference, object_path(patient.home.path, reference["attachmentId"]))

    build.__name__ = f"{fault.__name__}_in_{event_type.replace('/', '_')}"
    return build


def turns(patient: Patient, first: int, last: int) -> list[Json]:
    """What the model is sent of these turns."""
    start, end = patient.rows("turn/start")[first - 1], patient.rows("turn/end")[last - 1]
    return [node for node in surface(patient.rows()) if start["seq"] < node["seq"] < end["seq"]]


def append_a_message(patient: Patient, content: Json) -> None:
    patient.append(plugins_message(patient.version, content))


def withdraw_with_an_empty_prompt(patient: Patient) -> None:
    patient.append(plugins_message(patient.version, []) | replacing(patient.version, turns(patient, 2, 3)))


def append_empty_text(patient: Patient) -> None:
    append_a_message(patient, [text("")])


def add_a_card_to_a_prompt(patient: Patient) -> None:
    patient.edit(in_logs.prompt(patient, 2), lambda row: holder_of(row)["content"].append(CARD))


def add_a_card_to_a_result(patient: Patient) -> None:
    patient.edit(patient.rows("tool/result")[0], lambda row: holder_of(row)["content"].append(CARD))


def add_a_card_to_a_reply(patient: Patient) -> None:
    patient.edit(patient.rows("assistant/message")[0], lambda row: holder_of(row)["content"].append(CARD))


def blank_the_name(patient: Patient) -> None:
    with patient.events() as events:
        for part in parts_of_call(events, patient.rows("tool/call")[0]["data"]["callId"]):
            part["name"] = ""


def blank_the_id_and_the_name(patient: Patient) -> None:
    blank_the_name(patient)
    in_logs.blank_the_call_id(patient)


def blank_the_name_in_the_reply_only(patient: Patient) -> None:
    patient.edit(patient.rows("assistant/message")[1], lambda row: holder_of(row)["content"][-1].update(name=""))


def rewind_two_turns(patient: Patient) -> None:
    patient.append(plugins_reply(patient.version, 3, []) | replacing(patient.version, turns(patient, 2, 3)))


def rewind_the_middle_turn(patient: Patient) -> None:
    patient.append(plugins_reply(patient.version, 3, []) | replacing(patient.version, turns(patient, 2, 2)))


def replace_the_first_reply(patient: Patient) -> None:
    old = patient.rows("assistant/message")[:1]
    patient.append(plugins_reply(patient.version, 3, [text(NEW_TEXT)]) | replacing(patient.version, old))


def nest_the_result(patient: Patient) -> None:
    def nest(row: Json) -> None:
        holder_of(row)["content"] = [holder_of(row)["content"]]

    patient.edit(patient.rows("tool/result")[0], nest)


def append_a_plain_string(patient: Patient) -> None:
    append_a_message(patient, NEW_TEXT)


def end_a_turn_for_no_reason(patient: Patient) -> None:
    patient.edit(patient.rows("turn/end")[1], lambda row: row["data"].update(reason=None))


def give_two_prompts_one_id(patient: Patient) -> None:
    first, _, third = (message_of(row)["id"] for row in patient.rows() if is_prompt(row))
    patient.replace(third, first)


def write_in_the_early_form(patient: Patient) -> None:
    with patient.events() as events:
        for event in events:
            if event["type"] in ("assistant/message", "tool/result"):
                use_early_form(event)


def early_form_then_an_extra_member(patient: Patient) -> None:
    write_in_the_early_form(patient)
    in_logs.add_member_to_source(patient)


def early_form_then_an_empty_message(patient: Patient) -> None:
    write_in_the_early_form(patient)
    append_empty_text(patient)


def lose_the_prefix(patient: Patient) -> None:
    with patient.events() as events:
        del events[: events.index(patient.rows("session/end-seed")[0])]


def select_a_model_as_later_releases_do(patient: Patient) -> None:
    patient.append({"type": "model/selection", "data": {"provider": "deepseek-official", "model": "deepseek-v4-flash"}})


def repeat_a_call_id_in_one_reply(patient: Patient) -> None:
    first, second, _ = (row["data"]["callId"] for row in patient.rows("tool/call"))
    patient.replace(second, first)


def repeat_a_call_id_in_a_later_turn(patient: Patient) -> None:
    first, _, third = (row["data"]["callId"] for row in patient.rows("tool/call"))
    patient.replace(third, first)
