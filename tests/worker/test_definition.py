from pathlib import Path

import pytest

from golemd.tools.loading import load_tools
from golemd.worker import WorkerFileError, load_worker

EXAMPLES = Path(__file__).parents[2] / "contrib" / "workers"


def test_the_examples_load_and_one_delegates(model, tmp_path):
    lead = load_worker(EXAMPLES / "lead.worker")
    lead.check_tools(load_tools(tmp_path).tools, [])
    assert [(worker.name, worker.readonly) for worker in lead.workers] == [("reviewer", True)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_how_a_file_was_saved_makes_no_difference(tmp_path, encoding):
    text = "\n" + (EXAMPLES / "reviewer.worker").read_text().replace("---\n", "--- \n")
    (tmp_path / "r.worker").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_worker(tmp_path / "r.worker") == load_worker(EXAMPLES / "reviewer.worker")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("---\nname: a\n\nmodle: x\n---", r"a.worker:4: unknown key 'modle'; did you mean 'model'\?"),
        ("\n---\nsandbox:\n  read_only: true\n---", r"a.worker:4: unknown key 'read_only'; did you mean 'readonly'\?"),
        ("---\ntools: shell\n---", "a.worker:2: tools cannot be 'shell'; give a list"),
        ("---\ntools: []\ntools: [shell]\n---", "a.worker:3: tools is given twice"),
        ("---\nmodel: gpt\n---", "a.worker:2: 'gpt' is not a model"),
        ("---\nname: a b\n---", "a.worker:2: name cannot be"),
        ("---\n\ndescription: a: b\n---", "a.worker:3: not valid YAML"),
        ("---\n- a\n---", "a.worker:2: write the front matter as"),
        ("---\nworkers: [c]\n---", "a.worker:2: there is no c.worker"),
        ("---\nworkers: [b]\n---", "b.worker:2: .* cycle: a -> b -> a"),
        ("---\nname: a\n", "a.worker:1: this front matter never ends"),
        ("Just words", "a.worker:1: a worker file starts with"),
        ("---\ntools: [shel]\n---", r"a.worker:2: there is no tool 'shel'; did you mean 'shell'\?"),
        ("---\nsandbox: ..\n---", "a.worker:2: the sandbox root '..' is not a folder within"),
        ("---\nsandbox: XDG_STATE_HOME/golemd\n---", "a.worker:2: the sandbox root .* is hidden"),
        ("---\nsandbox:\n  hidden: .env\n---", "a.worker:3: hidden cannot be '.env'; give a list of paths"),
        ("---\nsandbox:\n  hidden: ['*.pem']\n---", "a.worker:3: hidden cannot have .* patterns"),
        ("---\nsandbox:\n  hidden: [*.pem]\n---", "a.worker:3: not valid YAML.* quote text"),
        ("---\nsandbox:\n  sockets: ['unix:///a']\n---", "a.worker:3: .* not an address"),
        ("---\nsandbox:\n  hidden: [.]\n---", "a.worker:3: hidden cannot have '.': nothing could run"),
        ("---\nsandbox:\n  readable: ['']\n---", "a.worker:3: readable cannot have '': give a path"),
        ("---\nsandbox:\n  readable: [~no-such-user/a]\n---", "a.worker:3: .* there is no such user"),
        ("---\nsandbox:\n  readable: [/proc]\n---", "a.worker:3: .* a /proc of their own"),
        ("---\nsandbox:\n  hidden: [a]\n  writable: [./a]\n---", "a.worker:4: .* it is under hidden too"),
        ("---\nsandbox:\n  writable: [XDG_STATE_HOME/golemd/a]\n---", "a.worker:3: .* always hidden"),
        ("---\nsandbox:\n  sockets: [XDG_RUNTIME_DIR/golemd/control.sock]\n---", "a.worker:3: .* always hidden"),
        ("---\nsandbox:\n  sockets: [.]\n---", "a.worker:3: .* it is a folder"),
        ("---\nsandbox:\n  variables: [A=b]\n---", "a.worker:3: .* only a variable's name"),
        ("---\nsandbox:\n  variables: [OPENAI_API_KEY]\n---", "a.worker:3: .* never get the model's keys"),
    ],
)
def test_a_mistake_names_its_line(model, tmp_path, text, complaint):
    (tmp_path / "a.worker").write_text(text)
    (tmp_path / "XDG_STATE_HOME" / "golemd").mkdir(parents=True)
    (tmp_path / "b.worker").write_text("---\nworkers: [a]\n---")
    with pytest.raises(WorkerFileError, match=complaint):
        worker = load_worker(tmp_path / "a.worker")
        worker.check_tools(["shell"], [])
        worker.sandbox_in(tmp_path)
