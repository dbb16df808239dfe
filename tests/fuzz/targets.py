"""All targets, by name."""

from tests.fuzz import files, outside, page, terminal, typed

TARGETS = {
    target.check.__name__: target
    for target in (
        *(terminal.output, terminal.screens, terminal.signals, terminal.recordings),
        *(typed.keys, typed.words),
        *(files.stored, files.chat_logs, files.settings),
        *(outside.frames, outside.neighbours),
        page.rendering,
    )
}
