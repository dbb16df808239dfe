import pytest

from golemd.suggestions import suggest


@pytest.mark.parametrize(
    ("given", "valid", "hint"),
    [
        ("jbo", ["job", "other"], "did you mean job?"),
        ("bell", ["alerts.bell", "alerts.desktop"], "did you mean alerts.bell?"),
        ("API", ["claude-api-server", "codex-api-server", "x"], "did you mean claude-api-server or codex-api-server?"),
        ("zzz", ["one", "two"], "there are one, two"),
        ("", ["one"], "there are one"),
        ("zzz", [], "it takes nothing"),
    ],
)
def test_the_hint_names_what_is_near_or_else_everything(given, valid, hint):
    assert suggest(given, valid) == hint


def test_the_caller_chooses_the_quoting_and_the_fallback():
    assert suggest("hepl", ["help"], quote="/{}".format, otherwise="see /help") == "did you mean /help?"
    assert suggest("zzz", ["help"], otherwise="see /help") == "see /help"
