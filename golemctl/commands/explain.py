import os
import re
import stat
import time
from pathlib import Path
from typing import Annotated

import typer

from golemctl.arguments import JsonFlag, SessionName, host_of, takes_prefix
from golemctl.output import CommandError, describe_options, print_json, table
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.text import duration, one_line

_RECORDING = rb'$|\{\s*"version":\s*[23]\b'


@takes_prefix
def explain(
    context: typer.Context,
    name: SessionName,
    json: JsonFlag = False,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="FILE", help="Write the screen and all evidence, for `replay`.")
    ] = None,
) -> None:
    """Show why a session is in its state: each detector's verdict and evidence."""
    with connect(host=host_of(context)) as client:
        found = client.request(messages.Explain(name, with_case=save is not None), messages.Explanation)
    session = found.session
    if save is not None:
        _save_case(found, save)
    if json:
        print_json(
            {"state": session.state, "prompt": session.prompt}
            | {key: getattr(found, key) for key in found.__struct_fields__ if key != "case"}
        )
        return
    rows = [
        ("state", f"{session.state} for {duration(time.time() - session.since)}"),
        ("decided by", found.decided_by),
        ("program", f"{session.program} ({f'profile {found.profile}' if found.profile else 'no profile'})"),
    ]
    if session.error:
        rows.append(("error", session.error))
    if session.fault:
        rows.append(("fault", f"golemd fails at {session.fault}; see its log"))
    if prompt := session.prompt:
        kinds = [kind for kind in ("secret", "partial", "multiple", "form") if getattr(prompt, kind)]
        rows.append(("question", prompt.question + (f" ({', '.join(kinds)})" if kinds else "")))
        rows += [("" if index else "context", line) for index, line in enumerate(prompt.context.splitlines())]
        rows += [("" if index else "options", line) for index, line in enumerate(describe_options(prompt))]
    print(one_line(session.name), *table(rows), sep="\n  ")
    if found.findings:
        findings = [(finding.detector, finding.state or "abstains", finding.evidence) for finding in found.findings]
        print("", *table([("DETECTOR", "VERDICT", "EVIDENCE"), *findings]), sep="\n")


def _save_case(found: messages.Explanation, path: Path) -> None:
    if found.session.state == "exited":
        raise CommandError(f"{found.session.name} has exited, so there is no case to save; try `golemctl run --record`")
    if found.case is None:
        raise CommandError("the running daemon is too old to save a case; restart it, which keeps every session")
    try:
        with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NONBLOCK | os.O_NOCTTY, 0o600), "r+b", 0) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode) or not re.match(_RECORDING, file.read(64)):
                raise CommandError(f"{path} exists and is not a recording; give --save another file")
        path.write_text(found.case, encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}; give --save another file") from None
