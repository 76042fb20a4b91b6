"""Prompts that make the scripted model work as a coding agent does."""

import json

from rigs.wheels.client import Json

Step = str | tuple[str, Json]


def steps(prompt: str, *each: Step) -> str:
    return f"{prompt} [steps {json.dumps(each)}]"


def read(path: str, **more: Json) -> Step:
    return "read", {"file_path": path, **more}


def write(path: str, content: str) -> Step:
    return "write", {"file_path": path, "content": content}


def edit(path: str, old: str, new: str, **more: Json) -> Step:
    return "edit", {"file_path": path, "old_string": old, "new_string": new, **more}


def bash(command: str, description: str = "Run it") -> Step:
    return "bash", {"command": command, "description": description}
