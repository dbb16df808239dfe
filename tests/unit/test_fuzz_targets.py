"""Each fuzz target passes on its seeds, so that none rots, and on the inputs that once broke a parser."""

import pytest

from tests.fuzz.targets import TARGETS

DEEP = "[" * 1100 + "]" * 1100
HEADER = '{"version":2,"golemd":"1"}\n'
YAML_VALUES = ("\n" + "- " * 600, "!!bool x", "!!timestamp x", '!!int ""', '"\\UFFFFFFFF"', f"[{'a' * 300}]")
FINDINGS = [
    *(("stored", f'{kind}{{"x":{DEEP}}}') for kind in "aw"),
    *(("settings", f"c[web]\nport{rest}") for rest in (f"={DEEP}", "=" + "9" * 4400, "=0x" + "f" * 4400)),
    ("settings", "c[web]\nport" + ".a" * 1100 + "=1"),
    *(("settings", f"w---\nworkers: {value}\n---\n") for value in YAML_VALUES),
    *(("recordings", HEADER + event) for event in (f'[0,"o",{DEEP}]', f'[0,"e","{DEEP}"]')),
    ("recordings", HEADER + f'[0,"k","{{\\"x\\":{DEEP}}}"]'),
    ("recordings", HEADER + r'[0,"s","{\"state\":\"block\",\"at\":0,\"source\":\"report\"}"]' + '\n[5,"o","x"]'),
    *(("output", f"\x1b]{start};\x18;?\x07" * 20) for start in (4, 5, 9)),
    ("frames", "\x81\xa1x" + "\x91" * 1100),
    ("words", f"/all --json {DEEP}"),
]


@pytest.mark.parametrize("name", TARGETS)
def test_target_passes_on_its_seeds(name, tmp_path):
    seeds = TARGETS[name].inputs(tmp_path)
    assert seeds
    for seed in seeds[:: len(seeds) // 20 + 1]:
        TARGETS[name].check(seed, tmp_path)


@pytest.mark.parametrize(("name", "text"), FINDINGS, ids=lambda value: ascii(value[:30]))
def test_finding_stays_mended(name, text, tmp_path):
    TARGETS[name].check(text.encode("latin-1"), tmp_path)
