"""Damage to the layout of a home and to its records."""

import codecs
import shutil
from pathlib import Path

from ..files import decompress
from .in_logs import rename
from .patient import Patient, editing


def in_beta(patient: Patient) -> Path:
    return patient.home.directory("fork").with_name(patient.id)


def move_to_another_project(patient: Patient) -> None:
    patient.log.parent.rename(in_beta(patient))


def trade_places_with_another(patient: Patient) -> None:
    own, other, aside = patient.log.parent, Patient.admit(patient.home).log.parent, in_beta(patient)
    for source, target in ((own, aside), (other, own), (aside, other)):
        source.rename(target)


def move_to_a_trash_among_the_projects(patient: Patient) -> None:
    (trash := patient.home.path / "sessions" / ".trash").mkdir()
    patient.log.parent.rename(trash / patient.id)


def copy_to_another_project(patient: Patient) -> Patient:
    copy = Patient(patient.home, patient.id, shutil.copytree(patient.log.parent, in_beta(patient)) / patient.log.name)
    copy.edit(copy.rows()[0], lambda header: header.update(cwd=patient.home.workspaces["beta"].path))
    return copy


def copy_as_a_sync_client(patient: Patient) -> Patient:
    directory = shutil.copytree(patient.log.parent, patient.log.parent.with_name(f"{patient.id} (1)"))
    return Patient(patient.home, patient.id, directory / patient.log.name)


def copy_and_continue_both(patient: Patient) -> None:
    rename(copy_as_a_sync_client(patient), "On the laptop")
    rename(patient, "On the desktop")


def add_a_longer_plain_log(patient: Patient) -> None:
    patient.log.with_suffix("").write_bytes(decompress(patient.log.read_bytes()))
    with patient.frames() as frames:
        del frames[len(frames) // 2 :]


def name_it_format_3(patient: Patient) -> None:
    patient.log.rename(patient.log.with_name("session.v3.jsonl.zstd"))


def leave_a_loose_copy(patient: Patient) -> None:
    shutil.copy(patient.log, patient.log.parent.with_name("backup.jsonl.zstd"))


def litter(patient: Patient) -> None:
    for directory in patient.log.parents[:4]:
        (directory / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")


def leave_a_conflict_copy(patient: Patient) -> None:
    shutil.copy(patient.log, patient.log.with_name("session.sync-conflict-1.jsonl.zstd"))


def remove_the_directory(patient: Patient) -> None:
    with patient.registry() as (whole, _, _):
        whole["global"]["archivedSessionIds"].append(patient.id)
    shutil.rmtree(patient.log.parent)


def add_byte_order_mark(patient: Patient) -> None:
    patient.registry_file.write_bytes(codecs.BOM_UTF8 + patient.registry_file.read_bytes())


def zero_the_registry(patient: Patient) -> None:
    patient.registry_file.write_bytes(bytes(4096))


def make_the_members_a_string(patient: Patient) -> None:
    with patient.registry() as (_, _, beta):
        beta["sessionIds"] = beta["sessionIds"][0]


def list_in_two_workspaces(patient: Patient) -> None:
    with patient.registry() as (_, _, beta):
        beta["sessionIds"].append(patient.id)


def order_an_unknown_workspace(patient: Patient) -> None:
    with patient.registry() as (whole, _, _):
        whole["global"]["workspaceIds"].append("unknown")


def give_two_workspaces_one_folder(patient: Patient) -> None:
    with patient.registry() as (whole, alpha, _):
        alpha["sessionIds"].remove(patient.id)
        whole["tables"]["workspaces"]["twin"] = alpha | {"sessionIds": [patient.id]}
        whole["global"]["workspaceIds"].append("twin")


def drop_from_its_workspace(patient: Patient) -> None:
    with patient.registry() as (_, alpha, _):
        alpha["sessionIds"].remove(patient.id)


def zero_the_cache(patient: Patient) -> None:
    (patient.old_cache if patient.old_cache.exists() else patient.cache_file).write_bytes(bytes(4096))


def misdirect_the_cache_record(patient: Patient) -> None:
    is_old = patient.old_cache.exists()
    with editing(patient.old_cache if is_old else patient.cache_file) as cache:
        (cache["tables"]["sessions"][patient.id] if is_old else cache["record"])["identity"]["cwd"] = "/elsewhere"
