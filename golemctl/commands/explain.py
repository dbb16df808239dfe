import time

import typer

from golemctl.arguments import JsonFlag, SessionName, host_of
from golemctl.output import describe_options, print_json, table
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.text import duration, one_line


def explain(context: typer.Context, name: SessionName, json: JsonFlag = False) -> None:
    """Show why a session is in its state: each detector's verdict and evidence."""
    with connect(host=host_of(context)) as client:
        found = client.request(messages.Explain(name), messages.Explanation)
    session = found.session
    if json:
        print_json(
            {"state": session.state, "prompt": session.prompt}
            | {key: getattr(found, key) for key in found.__struct_fields__}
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
