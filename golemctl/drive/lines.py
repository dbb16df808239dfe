"""From the lines of a drive script to submissions. No I/O."""

from typing import NamedTuple


class Submission(NamedTuple):
    text: str
    first_line: int
    last_line: int


class LineRules:
    """Turns text, however it is split, into submissions."""

    def __init__(self) -> None:
        self._unended = ""
        self._continued: list[str] = []
        self._count = 0

    @property
    def pending_lines(self) -> int:
        return len(self._continued) + bool(self._unended)

    def feed(self, text: str) -> list[Submission]:
        *lines, self._unended = (self._unended + text).split("\n")
        return [submission for line in lines if (submission := self._take(line.removesuffix("\r")))]

    def end(self) -> list[Submission]:
        last = self.feed("\n") if self._unended else []
        return [*last, self._submit()] if self._continued else last

    def _take(self, line: str) -> Submission | None:
        self._count += 1
        continues = (len(line) - len(line.rstrip("\\"))) % 2 == 1
        is_escaped = line.endswith("\\\\")
        line = line[:-1] if continues else line
        self._continued.append(line.replace("\\\\", "\\") if is_escaped else line)
        return None if continues else self._submit()

    def _submit(self) -> Submission:
        lines, self._continued = self._continued, []
        return Submission("\n".join(lines), self._count - len(lines) + 1, self._count)
