"""Text from standard input, however it was saved."""

import codecs
import sys

from golemctl.output import CommandError


class Decoder:
    """Decodes UTF-8 with or without a byte order mark, or UTF-16 with one."""

    def __init__(self) -> None:
        self._start = b""
        self._decoder: codecs.IncrementalDecoder | None = None

    def decode(self, data: bytes) -> str:
        """Decode `data`; empty data ends the input. Invalid bytes become lone surrogates, which `is_text` finds."""
        final = not data
        if not self._decoder:
            self._start += data
            if self._start in (b"\xff", b"\xfe") and not final:
                return ""
            wide = self._start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            name, errors = ("utf-16", "replace") if wide else ("utf-8-sig", "surrogateescape")
            self._decoder, data = codecs.getincrementaldecoder(name)(errors), self._start
        return self._decoder.decode(data, final)


def is_text(text: str) -> bool:
    return not any("\udc80" <= character <= "\udcff" for character in set(text))


def read_message() -> str:
    """Read all of standard input, less the newline that ends its last line."""
    decoder, data = Decoder(), sys.stdin.buffer.read()
    text = decoder.decode(data) + (decoder.decode(b"") if data else "")
    if not data:
        raise CommandError("standard input is empty, so nothing was typed; to press Enter, give '' in place of -")
    if not is_text(text):
        raise CommandError("standard input is not UTF-8; convert it, for example with iconv")
    return text.replace("\r\n", "\n").removesuffix("\n")
