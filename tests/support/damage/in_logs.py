"""Damage inside one log."""

import itertools
import json

from rigs.wheels.client import Json

from ..files import compress, decompress, frame
from .patient import PROMPTS, Patient, index_of, rows_in

NOTE = {"type": "demo/note", "data": {"text": "left by a plugin"}}


def prompt(patient: Patient, turn: int) -> Json:
    return next(row for row in patient.rows("user/message") if row["data"]["content"][0]["text"] == PROMPTS[turn - 1])


def rename(patient: Patient, title: str) -> None:
    patient.append({"type": "session/title", "data": {"title": title, "messageSeqs": [], "source": {"kind": "user"}}})


def tear_last_frame(patient: Patient) -> None:
    rename(patient, "Cut short")
    patient.log.write_bytes(patient.log.read_bytes()[:-9])


def recompress_as_one_frame(patient: Patient) -> None:
    patient.log.write_bytes(compress(decompress(patient.log.read_bytes())))


def drop_newline_after_header(patient: Patient) -> None:
    with patient.frames() as frames:
        frames[0] = compress(decompress(frames[0]).rstrip())


def drop_header(patient: Patient) -> None:
    with patient.frames() as frames:
        del frames[0]


def store_as_plain_text(patient: Patient) -> None:
    patient.log.write_bytes(decompress(patient.log.read_bytes()))


def fill_with_zeros(patient: Patient) -> None:
    patient.log.write_bytes(bytes(4096))


def empty(patient: Patient) -> None:
    patient.log.write_bytes(b"")


def append_zeros(patient: Patient) -> None:
    patient.append_bytes(bytes(4096))


def append_junk(patient: Patient) -> None:
    patient.append_bytes(b"Bytes of some other file. " * 20)


def flip_a_byte_in_the_tool_result(patient: Patient) -> None:
    with patient.frames() as frames:
        at = index_of(frames, patient.rows("tool/result")[0])
        # In the checksum, so that DSH's complaint does not depend on what the frame holds.
        frames[at] = frames[at][:-1] + bytes([frames[at][-1] ^ 0xFF])


def insert_half_a_line(patient: Patient) -> None:
    with patient.frames() as frames:
        frames.insert(index_of(frames, patient.rows("tool/result")[0]), compress(b'{"type":"tool/res\n'))


def close_a_live_turn(patient: Patient) -> None:
    """As a second host does that takes the turn for crashed, while the first goes on."""
    result = patient.rows("tool/result")[0]
    turn, step, seq, time = result["data"]["turn"], result["data"]["step"], result["seq"], result["time"]
    closers = frame(
        {"type": "step/end", "seq": seq, "time": time, "data": {"turn": turn, "step": step}},
        {"type": "turn/end", "seq": seq + 1, "time": time, "data": {"turn": turn, "reason": {"kind": "interrupted"}}},
    )
    with patient.frames() as frames:
        at = index_of(frames, result)
        rows = rows_in(frames[at])
        before, after = rows[: rows.index(result)], rows[rows.index(result) :]
        frames[at : at + 1] = [*([frame(*before)] if before else []), closers, frame(*after)]


def repeat_a_batch(patient: Patient) -> None:
    with patient.frames() as frames:
        at = index_of(frames, patient.rows("tool/result")[0])
        later = [row | {"time": row["time"] + 1} if "time" in row else row for row in rows_in(frames[at])]
        frames.insert(at + 1, frame(*later))


def drop_the_tool_result(patient: Patient) -> None:
    with patient.frames() as frames:
        del frames[index_of(frames, patient.rows("tool/result")[0])]


def drop_the_second_turn(patient: Patient) -> None:
    """From its start to its end, which leaves its prompt in the inbox."""
    first, last = patient.rows("turn/start")[1], patient.rows("turn/end")[1]
    header, *rows = patient.rows()
    patient.log.write_bytes(frame(header) + frame(*rows[: rows.index(first)]) + frame(*rows[rows.index(last) + 1 :]))


def repeat_the_last_step_end(patient: Patient) -> None:
    patient.append_bytes(frame(patient.rows("step/end")[-1]))


def end_after_the_tool_call(patient: Patient) -> None:
    call = patient.rows("tool/call")[0]
    with patient.frames() as frames:
        at = index_of(frames, call)
        rows = rows_in(frames[at])
        frames[at:] = [frame(*rows[: rows.index(call) + 1])]


def remove_a_prompt_that_was_never_queued(patient: Patient) -> None:
    splice = {"target": "next-turn", "start": 0, "removedCount": 1, "inserted": []}
    patient.append({"type": "agent/inbox/spliced", "data": splice})


def append_unknown_event(patient: Patient) -> None:
    patient.append(NOTE)


def turn_an_event_into_a_plugins(patient: Patient) -> None:
    """Early in the log, so that all references after it change when it goes."""
    patient.edit(patient.rows("sandbox/mode")[0], lambda row: row.update(NOTE, ignorable=True))


def add_member_to_permission(patient: Patient) -> None:
    patient.edit(patient.rows("permission/preset")[0], lambda row: row["data"].update(origin="default"))


def add_member_to_source(patient: Patient) -> None:
    patient.edit(prompt(patient, 2), lambda row: row["data"]["source"].update(channel="demo"))


def use_a_plugins_source_kind(patient: Patient) -> None:
    context = next(row for row in patient.rows("user/message") if row["data"]["source"]["kind"] != "user")
    patient.edit(context, lambda row: row["data"].update(source={"kind": "demo-context"}))


def blank_the_call_id(patient: Patient) -> None:
    patient.replace(patient.rows("tool/call")[0]["data"]["callId"], "")


def end_a_prompt_in_half_a_character(patient: Patient) -> None:
    patient.edit(prompt(patient, 3), lambda row: row["data"]["content"][0].update(text=PROMPTS[2] + "\ud83d"))


def add_newer_format(patient: Patient) -> None:
    patient.log.with_name("session.v9.jsonl.zstd").write_bytes(frame(patient.rows()[0] | {"version": 9}))


def grow_to_a_million_events(patient: Patient) -> None:
    rows = patient.rows()
    ends = [rows.index(row) for row in patient.rows("turn/end")]
    repeated = ("turn/start", "step/start", "user/message", "assistant/message", "step/end", "turn/end")
    turn = [row for row in rows[ends[-2] + 1 :] if row["type"] in repeated]
    for row in turn:
        message = row["data"].get("message", row["data"])
        message |= {"id": f"{row['type']}-<turn>"} if "id" in message else {}
        row["data"] |= {"turn": "<number>"} if "turn" in row["data"] else {}
        row["data"] |= {"stream": []} if "stream" in row["data"] else {}
    lines = [json.dumps(row | {"seq": "<seq>"}).replace('"<number>"', "<turn>") + "\n" for row in turn]
    numbers, seqs = itertools.count(len(ends) + 1), itertools.count(rows[-1]["seq"] + 1)
    for _ in range(1000 // len(lines) + 1):
        batch = (line.replace("<turn>", str(number)) for number in itertools.islice(numbers, 1000) for line in lines)
        patient.append_bytes(compress("".join(line.replace('"<seq>"', str(next(seqs))) for line in batch).encode()))


def name_a_missing_preset(patient: Patient) -> None:
    patient.edit(patient.rows()[0], lambda header: header.update(agentPreset="uninstalled"))
    if patient.cache_file.exists():
        patient.cache_file.write_text(patient.cache_file.read_text().replace('"standard"', '"uninstalled"'))
