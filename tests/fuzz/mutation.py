"""Changes to an input that keep most of its shape, which changes to single bytes seldom do."""

import re

_VALUE = re.compile(rb'(?:(?<=[:=,\[])|(?<=[:=,] ))(?:"(?:[^"\\\n]|\\.)*"|[\w.+-]+|\[[^\[\]\n]*\]|\{[^{}\n]*\})')
_NUMBER = re.compile(rb"\d+")
_NUMBERS = (*(b"%d" % n for n in (0, 1, 2, 9, 10, 255, 1000, 65536, 2**31, 2**63, 2**64)), b"9" * 400, b"9" * 4400)
_VALUES = (
    *_NUMBERS,
    *rb'-1 0.5 1e308 -1e308 1e999 NaN Infinity -Infinity nan inf null true false "" "\u0000" "\ud800" "\u001b"'.split(),
    *(b"[]", b"{}", b'[""]', b"[[]]", b'" "', b'"/"', b'"**"', b'"9999-12-31T23:59:59"', b"0001-01-01"),
    *(b"[" * 1100 + b"]" * 1100, b'"%s"' % (b"a" * 300)),
)


def mutate(data, tokens, chance):
    """Return `data` with a token added, a value or a number replaced, a part repeated or a line moved."""
    at, kind = chance.randint(0, len(data)), chance.randrange(10)
    if kind < 4:
        added = b"".join(chance.choices(tokens, k=chance.choice((1, 1, 2, 4))))
        return data[:at] + added + data[at + chance.choice((0, 0, 1, 4)) :]
    if kind < 7:
        pattern, values = (_NUMBER, _NUMBERS) if kind == 6 else (_VALUE, _VALUES)
        found = pattern.search(data, at) or pattern.search(data)
        return data[: found.start()] + chance.choice(values) + data[found.end() :] if found else data
    if kind == 7:  # this finds deep nesting, and patterns that backtrack
        return data[:at] + data[at : at + chance.randint(1, 6)] * chance.choice((2, 3, 30, 1100)) + data[at:]
    lines = data.split(b"\n")
    line = lines.pop(chance.randrange(len(lines)))
    for _ in range(chance.randrange(3)):
        lines.insert(chance.randint(0, len(lines)), line)
    return b"\n".join(lines)
