"""What a cell prints and displays, collected as a notebook would keep it, up to the limits."""

import io
import json
import os
import sys
import tempfile
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

from bdt_course.grading.limits import CUT, MB, Limits

INSTRUCTORS_CELL, STUDENTS_CELL = "<released", "<ipython"
_MOST_OUTPUTS = 2000
_ONLY_REMARKS = {"warnings", "_py_warnings", "logging"}


class Authors:
    """Whose code a file or a frame is."""

    def __init__(self, folder: Path, instructors_files: list[str]) -> None:
        self._folder = f"{folder}/"
        self._instructors = {str(folder / name) for name in instructors_files}

    def wrote_file(self, file: str) -> bool:
        return file.startswith((STUDENTS_CELL, self._folder)) and file not in self._instructors

    def is_student(self, frame: FrameType) -> bool:
        # Magics such as %%time compile under names of their own. A test under one is not a function.
        code = frame.f_code
        return self.wrote_file(code.co_filename) or (code.co_filename.startswith("<timed") and code.co_name[0] != "<")


class Capture:
    """Takes the place of a kernel's front end. ``complained`` says that the instructor's code wrote to stderr."""

    def __init__(self, limits: Limits, authors: Authors) -> None:
        self._limits, self.authors = limits, authors
        self._files: dict[str, Any] = {}
        self.start_cell()

    def take_over_streams(self) -> None:
        """Python's streams, and the descriptors under them, which child processes and compiled code write to."""
        self._pid = os.getpid()
        for descriptor, name in ((1, "stdout"), (2, "stderr")):
            self._files[name] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            os.dup2(self._files[name].fileno(), descriptor)
            setattr(sys, name, _Stream(self, name, descriptor))

    def start_cell(self) -> None:
        self.complained = self.suite_failed = False
        self._items: list[dict[str, Any]] = []
        self._widgets: list[str] = []
        self._clear_next: set[str] = set()
        self._room = {"text": self._limits.output_kb * 1024, "rich": self._limits.images_mb * MB}

    def end_cell(self) -> list[dict[str, Any]]:
        self._drain()
        return self._items

    def write(self, name: str, text: str, writer: FrameType) -> None:
        complaint = name == "stderr" and self._is_complaint(writer, text)
        if os.getpid() != self._pid:
            os.write(2 if complaint else 1, text.encode(errors="replace"))
            return
        self._drain()
        self.complained |= complaint and not self._widgets
        self._stream(name, text)

    def publish(self, kind: str, content: dict[str, Any]) -> None:
        """One message of Jupyter's protocol."""
        self._drain()
        if kind == "comm_msg" and "msg_id" in (state := content["data"].get("state", {})):
            # An Output widget has begun or ceased to take the cell's outputs.
            self._widgets = [each for each in self._widgets if each != content["comm_id"]]
            self._widgets += [content["comm_id"]] * bool(state["msg_id"])
        elif kind == "clear_output" and content["wait"]:
            self._clear_next.add(self._area)
        elif kind == "clear_output":
            self._clear()
        elif kind in ("display_data", "execute_result", "update_display_data"):
            self._display(kind, content["data"], content.get("transient", {}).get("display_id"))

    def error(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        shown = [frame for frame in frames if frame.filename.startswith((INSTRUCTORS_CELL, STUDENTS_CELL))]
        if sum(item["output_type"] == "error" for item in self._items) < 10:
            self._add(
                output_type="error",
                ename=type(error).__name__,
                evalue="".join(traceback.format_exception_only(error)).strip()[:2000],
                traceback=[f"line {frame.lineno} of {frame.name}: {frame.line}" for frame in shown[-5:]],
                by_student=any(self.authors.is_student(frame) for frame, _ in traceback.walk_tb(error.__traceback__)),
            )

    def _is_complaint(self, writer: FrameType, text: str) -> bool:
        """nbgrader fails a test that writes to stderr. The student's code, a warning or a log cannot mean that."""
        frames = [frame for frame, _ in traceback.walk_stack(writer)]
        modules = [frame.f_globals.get("__name__") for frame in frames]
        if any(map(self.authors.is_student, frames)) or _ONLY_REMARKS.intersection(modules):
            return False
        if "unittest.runner" in modules[:3]:
            self.suite_failed |= "FAILED" in text
            return False
        return bool(text)

    @property
    def _area(self) -> str:
        return self._widgets[-1] if self._widgets else ""

    def _drain(self) -> None:
        for name, file in self._files.items():
            if data := os.pread(file.fileno(), self._limits.output_kb * 1024 + 1, 0):
                file.truncate(0)
                self.complained |= name == "stderr"
                self._stream(name, data.decode(errors="replace"))

    def _stream(self, name: str, text: str) -> None:
        self._clear_if_waiting()
        room = self._room["text"]
        if not text or room < 0:
            return
        self._room["text"] -= (size := max(len(text), 8))
        text = text if size <= room else text[:room] + CUT
        if self._items and (last := self._items[-1]).get("name") == name and last["area"] == self._area:
            last["text"].append(text)
            last["size"] += size
        else:
            self._add(output_type="stream", name=name, text=[text], size=size)

    def _display(self, kind: str, data: dict[str, Any], display_id: Any) -> None:
        updating = kind == "update_display_data"
        earlier = [item for item in self._items if updating and item.get("display_id") == display_id]
        if not updating:
            self._clear_if_waiting()
        data = {kind: each if isinstance(each, str) else json.dumps(each, default=str) for kind, each in data.items()}
        if len(plain := data.get("text/plain", "")) > (most := self._limits.output_kb * 1024):
            data["text/plain"] = plain[:most] + CUT
        size = sum(map(len, data.values()))
        needed = size * max(1, len(earlier)) - sum(item["size"] for item in earlier)
        if needed > self._room["rich"] or len(self._items) >= _MOST_OUTPUTS:
            self._stream("stdout", CUT)
            return
        self._room["rich"] -= needed
        for item in earlier:
            item.update(data=data, size=size)
        if not earlier:
            self._add(output_type=kind, data=data, size=size, display_id=display_id and str(display_id))

    def _add(self, **item: Any) -> None:
        self._items.append({**item, "area": self._area})

    def _clear_if_waiting(self) -> None:
        if self._area in self._clear_next:
            self._clear()

    def _clear(self) -> None:
        """Errors stay, so that none can be hidden."""
        self._clear_next.discard(self._area)
        kept = []
        for item in self._items:
            if item["area"] == self._area and item["output_type"] != "error":
                self._room["text" if item["output_type"] == "stream" else "rich"] += item["size"]
            else:
                kept.append(item)
        self._items = kept


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, capture: Capture, name: str, descriptor: int) -> None:
        self._capture, self.name, self._descriptor = capture, name, descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        self._capture.write(self.name, text, sys._getframe(1))
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """The cells after this one still print."""

    def fileno(self) -> int:
        return self._descriptor
