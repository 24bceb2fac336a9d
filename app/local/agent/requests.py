"""One question as files that a coding agent can answer, and the reading of its answer."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from app.llm import InvalidAnswer, Question
from app.llm.question import T
from app.llm.schema import portable_schema
from app.llm.validation import validate

LARGEST_ANSWER_MIB = 2
INSTRUCTIONS = """\
# A request from Plan Panel

Read this file to its last line, "End of the request", in parts if need be. Then write one JSON object that fits the
schema at the end, and nothing else, to this file:

{answer}

Work from this file alone. Open, search or change no other file, unless it is named under "Pictures". If your role may
look at the code, ask for that in the `lookups` of your answer: a later request will show what was found."""
PICTURES = "Look at each of these. If you cannot, do not guess at what it shows."


@dataclass(frozen=True)
class RequestFiles:
    """The files of one question. Its folder is named by a digest of all that is asked."""

    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "request.md"

    @property
    def schema(self) -> Path:
        return self.folder / "schema.json"

    @property
    def answer(self) -> Path:
        return self.folder / "answer.json"

    @property
    def rejected(self) -> list[Path]:
        """The answers that were not accepted, oldest first."""
        return sorted(self.folder.glob("rejected-*.txt"))

    @property
    def is_answered(self) -> bool:
        """An empty file is one that is still to be written."""
        return self.answer.is_file() and self.answer.stat().st_size > 0

    def reject_answer(self) -> None:
        self.answer.replace(self.folder / f"rejected-{len(self.rejected) + 1}.txt")

    def write(self, question: Question[Any], rejection: str) -> None:
        """`rejection` says why the last answer was not accepted, if there was one."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        shape: type[BaseModel] = question.answer
        schema = json.dumps(portable_schema(shape), indent=1, ensure_ascii=False)
        parts = [INSTRUCTIONS.format(answer=self.answer), "# Charter", question.system]
        if pictures := self._write_pictures(question):
            parts += ["# Pictures", PICTURES, *map(str, pictures)]
        parts += ["# Material", question.prefix, *question.evidence, "# Task", question.task]
        if rejection:
            parts += [f"An earlier answer was not accepted: {rejection}\nAnswer again in full."]
        parts += ["# Schema", schema, "End of the request\n"]
        _write_privately(self.schema, f"{schema}\n".encode())
        _write_privately(self.file, "\n\n".join(parts).encode(errors="replace"))

    def _write_pictures(self, question: Question[Any]) -> list[Path]:
        files = []
        for number, image in enumerate(question.images, 1):
            file = self.folder / f"picture-{number}.{image.media_type.removeprefix('image/')}"
            _write_privately(file, image.data)
            files.append(file)
        return files


def read_answer(question: Question[T], file: Path) -> tuple[T, str]:
    """The answer in the file, and its text. Raises InvalidAnswer."""
    if file.stat().st_size > LARGEST_ANSWER_MIB * 2**20:
        raise InvalidAnswer(f"the file was over {LARGEST_ANSWER_MIB} MiB")
    data = file.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InvalidAnswer("the file was not saved as UTF-8") from None
    return validate(question, text), text


def _write_privately(file: Path, data: bytes) -> None:
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb") as stream:
        stream.write(data)
