"""The target for what the page is given to show."""

import re
from types import SimpleNamespace

import msgspec

from golemd.protocol.model import Size
from golemd.protocol.text import printable
from golemd.terminal.screen import Screen
from golemd.web.markdown import render_markdown
from golemd.web.recap import describe_diff
from golemd.web.rendering import screen_runs
from tests.fuzz.target import target

_TAGS = re.compile(r"p|pre|code|span|br|a|em|strong|s|[uo]l|li|blockquote|h[1-6r]|t(?:able|head|body|[rhd])")
_SEEDS = (
    "m# Title\n\n*a* **b** ~~c~~ `d` [e](https://f.example) ![g](h) <b>i</b> https://j.example\n\n> 3. k\n>    - l\n",
    "m| a | b |\n| --- | :-: |\n| `c|d` | e |\n\n---\n```python\ndef f(): return 1\n```\n[x](javascript:alert(1))",
    "ddiff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\r\n\\ No newline\n",
    'ddiff --git "a/t\\tb" b/y\nrename from t\nrename to y\ndiff --git a/z b/z\nBinary files a/z and b/z differ\n',
    "s\x1b[1;31mred\x1b[0m     \x1b[7;48;2;1;2;3m────────────────\x1b[4:3;58;5;9m漢\r\n\x1b]8;;http://a\x1b\\b",
)
_TOKENS = (
    "\n¦\n\n¦> ¦- ¦1. ¦    ¦*¦_¦`¦```¦|¦[¦](¦)¦![¦<¦&#¦\\¦http://¦mailto:¦@¦xn--¦"
    "diff --git ¦\n@@¦\n+¦\n-¦\x1b[¦38;5;¦38;2;¦;¦m¦\u0301¦\u2028"
)


def _check_nodes(nodes):
    for tag, attributes, children in (node for node in nodes if not isinstance(node, str)):
        assert _TAGS.fullmatch(tag) and set(attributes) <= {"class", "start", "href", "title", "rel", "target"}
        assert re.match(r"https?://|mailto:", attributes.get("href", "mailto:").lower())
        _check_nodes(children)


@target(lambda _: _SEEDS, _TOKENS)
def rendering(data, _):
    """By its first letter: Markdown has only harmless tags and links, and a diff or a screen loses no text."""
    kind, content = data[:1], data[1:]
    if kind == b"d":
        session = SimpleNamespace(name="a", shares_work_tree=False)
        shown = describe_diff(SimpleNamespace(text=content, session=session, shared_with=[], is_cut=False))
        text = "".join(run for file in shown["files"] for run, _ in file["runs"])
        last_hunk = content.decode(errors="replace").rpartition("\ndiff --git ")[2].partition("\n@@")[2]
        assert last_hunk.replace("\r", "\u240d") in text
    elif kind == b"s":
        screen = Screen(Size(40, 6), 0)
        screen.feed(content)
        shown = screen_runs(screen.text(ansi=True))
        assert "".join(run for run, _ in shown).split() == screen.text().split()
    else:
        _check_nodes(shown := render_markdown(printable(content.decode(errors="replace"))))
    msgspec.json.encode(shown)
