"""Making text from programs and users safe to show in a terminal, a log or a notification."""

import re

# Controls, line separators, the marks that reorder text, and what UTF-8 cannot carry.
_UNSAFE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_MEMORY_UNITS = {"T": 1 << 40, "G": 1 << 30, "M": 1 << 20, "K": 1 << 10}
_LEAST_MEMORY_LIMIT = 16 << 20  # under less, a program may be killed before it has been loaded
_MOST_MEMORY_LIMIT = 1 << 60


def one_line(text: str, limit: int | None = None) -> str:
    """`text` with a space for each control character, cut with an ellipsis to `limit` characters."""
    line = text if limit is None or len(text) <= limit else text[: max(limit - 1, 0)] + "…"
    return line if line.isprintable() else re.sub(_UNSAFE, " ", line)


def plain_lines(text: str, limit: int | None = None) -> str:
    text = text if limit is None or len(text) <= limit else text[: limit - 1] + "…"
    return "\n".join(map(one_line, text.split("\n")))


def printable(text: str) -> str:
    """Return `text` with its line breaks and tabs, and with a sign for each character that a terminal would act on."""
    return re.sub(r"[\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", inert(text))


def end_of(text: str, limit: int) -> str:
    """Return the last `limit` characters of `text`, from the start of a word and after an ellipsis if it is cut."""
    if len(text := text.strip()) <= limit:
        return text
    end = text[len(text) - limit + 1 :]
    return "…" + re.sub(r"^\S{0,20}\s+(?=\S)", "", end)


def inert(text: str) -> str:
    """Replace each control character by its picture, so that nothing in `text` acts as a key or ends a paste."""

    def picture(control: re.Match[str]) -> str:
        code = ord(control[0])
        return chr(0x2400 + code) if code < 0x20 else "\u2421" if code == 0x7F else "\ufffd"

    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", picture, re.sub(r"\r\n?", "\n", text))


def squeeze(text: str) -> str:
    """Return what is left of `text` however it is wrapped and framed."""
    return re.sub(r"[\s\u2500-\u259f]+", "", text)


def tail_of(text: str) -> str:
    """Return the squeezed end of the last line, by which `text` can be found on a screen."""
    return squeeze(text.rstrip().rpartition("\n")[2][-200:])[-16:]


def readable(raw: bytes) -> str:
    return raw.decode(errors="replace")


def duration(seconds: float) -> str:
    """Format a length of time, such as 45s, 3m05s, 2h10m or 4d03h."""
    whole = max(int(seconds), 0)
    for big, big_unit, small, small_unit in ((86400, "d", 3600, "h"), (3600, "h", 60, "m"), (60, "m", 1, "s")):
        if whole >= big:
            return f"{whole // big}{big_unit}{whole % big // small:02}{small_unit}"
    return f"{whole}s"


def parse_duration(text: str) -> float:
    """Return the seconds in a length of time such as 90s or 1h30m, or 0 if `text` is none."""
    part, given = r"([0-9]{1,9}(?:\.[0-9]+)?) ?([dhms])", text.strip().lower()
    if not re.fullmatch(rf"(?:{part} ?)+", given):
        return 0
    units = {"d": 86400, "h": 3600, "m": 60, "s": 1}
    return sum(float(number) * units[unit] for number, unit in re.findall(part, given))


def memory_size(count: int) -> str:
    """Format a number of bytes in powers of 1024, such as 900K, 1.5G or 12G."""
    value, unit = next(((count / size, unit) for unit, size in _MEMORY_UNITS.items() if count >= size), (0, "K"))
    return f"{value:.{int(value < 10)}f}".removesuffix(".0") + unit


def parse_memory_limit(text: str) -> int:
    """Return the bytes in a limit such as 512M or 1.5G, or 0 for "none". Raises ValueError, with the fix."""
    if (given := text.strip().upper()) == "NONE":
        return 0
    found = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?([KMGT])(?:I?B)?", given)
    count = int(float(found[1]) * _MEMORY_UNITS[found[2]]) if found else 0
    if not _LEAST_MEMORY_LIMIT <= count <= _MOST_MEMORY_LIMIT:
        raise ValueError(f"give a size of at least {memory_size(_LEAST_MEMORY_LIMIT)}, such as 512M or 8G, or none")
    return count


def capitalized(text: str) -> str:
    """Return `text` with a capital first letter. Unlike `str.capitalize`, this leaves the others alone."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
