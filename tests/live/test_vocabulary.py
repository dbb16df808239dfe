import json

PROFILE = "profiles/mine.toml"
MENU = "\x1b[?25lWhich one?\r\n@ Apple\r\n  Pear"
# It draws its menu again after each key.
PROGRAM = f"stty raw -echo; while printf '\\e[H%s' '{MENU}'; do read -rn1; done"


async def test_reload_gives_a_running_program_its_new_glyph(golem):
    (golem.home / "mine").write_text(PROGRAM)
    await golem.start("a", ["bash", "mine"])
    await golem.shows("a", "Pear")
    assert "2 options" not in await golem.ctl("explain", "a")

    golem.configure("[vocabulary]\npointers = '@ '", PROFILE)
    assert "mine.toml: vocabulary.pointers cannot hold ' '" in await golem.error("reload")
    golem.configure("[vocabulary]\npointers = '@'", PROFILE)
    await golem.ctl("reload")
    await golem.type("a", b"x")
    prompt = (await golem.reaches("a", "blocked")).prompt
    assert (prompt.question, prompt.options) == ("Which one?", ["Apple", "Pear"])


async def test_replay_uses_the_profiles_glyph(golem):
    golem.configure("[vocabulary]\npointers = '@'", PROFILE)
    events = [{"version": 2, "command": "mine"}, [0.1, "o", MENU]]
    (golem.home / "a.cast").write_text("\n".join(map(json.dumps, events)))
    assert "Which one? [Apple] [Pear]" in await golem.ctl("replay", "a.cast")
    assert "[Apple]" not in await golem.ctl("replay", "--no-profiles", "a.cast")
