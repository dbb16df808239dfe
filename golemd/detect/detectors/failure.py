"""Telling from the screen that a turn ended in an error, such as an expired login or a rate limit."""

import re
from itertools import islice

from golemd.detect.detectors.lines import is_advice
from golemd.detect.parse.colours import is_alarming, is_plain
from golemd.detect.parse.layout import Layout
from golemd.detect.parse.scene import Scene
from golemd.detect.profiles.profile import Profile, matches
from golemd.protocol.text import one_line
from golemd.vocabulary import Vocabulary, pattern

_LEAD = re.compile(r"[^\w\[{]*")
_LABELLED = pattern(
    r"\[?(?:{error_sources} )?(?:[\w.]*{error_suffixes}|{error_labels})\b(?::| \(|\] )"
    r"|{error_suffixes}(?>(?: \w{1,16}+){1,4}): .{0,80}?(?:{error_suffixes}|[45]\d\d)\b"  # Error calling it: 429
)
_FAILURE_LABEL = pattern(r"\W{0,4}+{failure_labels}[{colons}] |\{ ?\Werror\W ?: ?\{ ?\Wmessage", re.IGNORECASE)
_FAILURE = pattern(r"\b{failure_words}\b(?:[^:]{0,80}+:|\W*+(?:\w{1,12}+\W*+)?$)", re.IGNORECASE)
_GOES_ON = re.compile(r" [a-z]")  # as a sentence does after the status
_STATUS = pattern(
    r"\b{status_words}\W{1,3}+[45]\d\d\b|\b[45]\d\d\W{1,3}+{status_phrases}|: [45]\d\d(?= (?-i:[A-Z]))", re.IGNORECASE
)
_SERVICE_STATUS = pattern(
    r"\b{status_words}\W{1,3}+(?:40[123]|429|50[0234]|529)\b|\b[45]\d\d\W{1,3}+{status_phrases}", re.IGNORECASE
)
_ANY_ARTICLE = pattern(r"\b{articles}\b", re.IGNORECASE)
_ADVISES = pattern(r"{advising_starts}\b", re.IGNORECASE)
_CAUSE = pattern(r"{cause_labels}[{colons}]", re.IGNORECASE)
_TROUBLE = pattern(r"\b(?:[45]\d\d|{trouble_words}|{limit_kinds}.{limit_words}\w*)\b", re.IGNORECASE)
_NAMES_LIMIT = pattern(r"\b(?:{limit_kinds}.{limit_words}|{limit_phrases})", re.IGNORECASE)
_ECHO = pattern("[{agent_prompts}$] ")
_DIFF_LINE = re.compile(r"\d*\s*[-+]\s")
_WORDS = r"(?:[\w'’-]{1,24}+ )"
_LIMIT = pattern(
    rf"\W{{0,8}}+(?:[\w'’-]{{1,24}}+[^\w.]{{1,4}}+){{0,6}}?(?:{{exhausted_words}} {_WORDS}{{0,4}}{{allowance_words}}"
    rf"|{{allowance_words}}[ _]{_WORDS}{{0,3}}{{exhausted_words}}|{{limit_phrases}})"
    r"(?= ?[^\w\s]|$| {limit_qualifiers}\b|  )",  # and is not the subject of a sentence that goes on
    re.IGNORECASE,
)
_ARTICLE = pattern(r"\W{0,8}+(?:\w{1,24}+[{colons}] )?{articles}\b", re.IGNORECASE)
_RESET = pattern(r"\b{reset_words}\b[^\d.;·]{0,24}+\d[^;·]{0,60}+|\b{reset_words} (?:\w++ )?\w++", re.IGNORECASE)
_REMEDY = pattern(r"\b(?:{reset_words}|{remedy_words})\b", re.IGNORECASE)
_OWN_WORDS = pattern(r"\b{first_person_words}\b", re.IGNORECASE)
_SUPPOSES = pattern(r"\b{supposing_words}\b", re.IGNORECASE)
_LEAD_IN_END = re.compile(r"[:|-] ")
_NEW_MESSAGE = pattern("[{message_marks}] ")
_ROWS, _MAX_TRAILING_ROWS, _SHORT_NOTICE_WORDS = 14, 6, 8
_MAX_CHARACTERS, _LEAD_IN_CHARACTERS, _MAX_LEAD_INS = 300, 60, 8


def find_failure(scene: Scene, profile: Profile | None, rows_before_turn: tuple[str, ...]) -> str | None:
    """Return the error that the turn printed last, if any. Colour and wording tell it from a model's own words."""
    layout, field = scene.layout, scene.field
    stop = field.first_row if field else layout.caret_line()[0] if layout.caret else len(layout.rows)
    rows = [y for y in layout.filled_rows if y < stop][-_ROWS:]
    if (found := _last_error(layout, rows, profile)) is None:
        return None
    raw = layout.rows[found].raw
    echoed = any(_ECHO(layout.vocabulary).match(layout.rows[y].content) for y in rows if y < found)
    if not echoed and scene.frame.rows.count(raw) <= rows_before_turn.count(raw):
        return None  # an earlier turn's
    return _message(layout, found, [y for y in rows if y > found])


def is_from_service(error: str, vocabulary: Vocabulary) -> bool:
    """Whether the error is a usage limit, or has an HTTP status that tells of a login, a bill or an outage."""
    is_limit = _NAMES_LIMIT(vocabulary).search(error) or _LIMIT(vocabulary).match(error)
    has_notice = _STATUS(vocabulary).search(error) and _has_notice_behind_lead_in(error, 0, vocabulary)
    return bool(is_limit or has_notice or _SERVICE_STATUS(vocabulary).search(error))


def _last_error(layout: Layout, rows: list[int], profile: Profile | None) -> int | None:
    """Return the first row of the last error, unless the turn went on after it."""
    found, later = None, list[int]()
    for y in reversed(rows):
        content = layout.rows[y].content
        if _ECHO(layout.vocabulary).match(content):
            break
        is_limit = _states_limit(layout, y, later) or _is_error_with_advice(layout, y, later)
        is_reply = _NEW_MESSAGE(layout.vocabulary).match(content) and _is_reply(layout, y)
        if is_limit or _states_error(layout, y, profile, later):
            own = later[:_MAX_TRAILING_ROWS] if is_limit else _hanging(layout, y, later)
            between = (other for other in later[len(own) :] if found is None or other < found)
            if any(_is_reply(layout, other) for other in between):
                break
            found = y
        elif is_reply or (found is not None and layout.joiner(y) is None):
            break
        later.insert(0, y)
    return found


def _hanging(layout: Layout, y: int, later: list[int]) -> list[int]:
    """Return the rows that go on from row `y`: its wrapped rest, and those set in or coloured as it is."""
    if _are_causes(layout, later):
        return later
    row, own = layout.rows[y], list[int]()
    text_start = len(row.text) - len(_LEAD.sub("", row.content, count=1))
    for other in later:
        is_set_in = layout.rows[other].indent >= max(text_start, row.indent + 1)
        is_alike = is_alarming(layout.main_style(other, 0)) or (row.bars and layout.rows[other].bars == row.bars)
        if other != y + len(own) + 1 or not (is_set_in or is_alike or layout.joiner(other - 1) is not None):
            break
        own.append(other)
    return own


def _message(layout: Layout, y: int, later: list[int]) -> str:
    """Return the error's words on one line. If they are cut, the time at which a limit ends is kept."""
    vocabulary, own = layout.vocabulary, _hanging(layout, y, later)
    if _states_limit(layout, y, later):
        own += [
            other
            for other in later[len(own) : _MAX_TRAILING_ROWS]
            if _REMEDY(vocabulary).search(layout.rows[other].content)
        ]
    message = _LEAD.sub("", _joined(layout, y, own), count=1)
    reset = _RESET(vocabulary).search(message)
    if not reset or reset.end() < _MAX_CHARACTERS:
        return one_line(message, _MAX_CHARACTERS)
    return one_line(message, _MAX_CHARACTERS - len(reset[0][:100]) - 1) + " " + one_line(reset[0], 100)


def _joined(layout: Layout, y: int, others: list[int]) -> str:
    text = layout.rows[y].content
    for other in others:
        joiner = layout.joiner(other - 1)
        text += (" " if joiner is None else joiner) + layout.rows[other].content
    return text


def _states_limit(layout: Layout, y: int, later: list[int]) -> bool:
    """Whether a notice of a usage limit starts on row `y`. It is short and impersonal, or says what to do."""
    vocabulary, content = layout.vocabulary, layout.rows[y].content
    if _DIFF_LINE.match(content):
        return False
    if _passes_on_limit(layout, y, later):
        return True
    if not (notice := _LIMIT(vocabulary).match(content)):
        return False
    if is_alarming(layout.main_style(y, 0)):
        return True
    rest = [layout.rows[other].content for other in later[:_MAX_TRAILING_ROWS]]
    if _OWN_WORDS(vocabulary).search(notice[0]) or not _starts_message(layout, y):
        return False
    is_alone = not (rest and later[0] == y + 1 and not _hanging(layout, y, later))
    is_short = len(content.split()) <= _SHORT_NOTICE_WORDS and is_alone and not _ARTICLE(vocabulary).match(content)
    has_remedy = any(map(_REMEDY(vocabulary).search, (content, *rest)))
    is_reply = _NEW_MESSAGE(vocabulary).match(content) and not any(map(_RESET(vocabulary).search, (content, *rest[:1])))
    return (is_short or has_remedy) and not is_reply


def _passes_on_limit(layout: Layout, y: int, later: list[int]) -> bool:
    """Whether a service's notice of a limit follows a lead-in of any form that tells of an error, such as a log's."""
    vocabulary, content = layout.vocabulary, layout.rows[y].content
    trouble = _TROUBLE(vocabulary).search(content, 0, _LEAD_IN_CHARACTERS)
    if not trouble or _SUPPOSES(vocabulary).search(content, 0, trouble.start()) or not _starts_message(layout, y):
        return False
    return _has_notice_behind_lead_in(_joined(layout, y, _hanging(layout, y, later)[:2]), trouble.end(), vocabulary)


def _has_notice_behind_lead_in(text: str, start: int, vocabulary: Vocabulary) -> bool:
    starts = islice(_LEAD_IN_END.finditer(text, start), _MAX_LEAD_INS)
    return any(
        _LIMIT(vocabulary).match(text, each.end()) and _REMEDY(vocabulary).search(text, each.end()) for each in starts
    )


def _starts_message(layout: Layout, y: int) -> bool:
    above = layout.rows[y - 1] if y else None
    if not above or not above.content or _ECHO(layout.vocabulary).match(above.content):
        return True
    has_mark = not layout.rows[y].content[0].isalnum() and layout.rows[y].content[0] not in "-*\"'`"
    return has_mark or (layout.rows[y].indent == 0 and layout.joiner(y - 1) is None)


def _states_error(layout: Layout, y: int, profile: Profile | None, later: list[int]) -> bool:
    row = layout.rows[y]
    if profile and matches(profile.error, row.content):
        return True
    if _DIFF_LINE.match(row.content):
        return False
    if is_advice(text := _LEAD.sub("", row.content, count=1), layout.vocabulary):
        return False
    if is_alarming(layout.main_style(y, 0)) or (row.bars and is_alarming(layout.style_at(y, row.bars[0]))):
        return bool(_LABELLED(layout.vocabulary).match(text) or _TROUBLE(layout.vocabulary).search(text))
    if is_alarming(layout.style_at(y, row.indent)) and text != row.content and _has_status(text, layout.vocabulary):
        return True  # only its mark has the colour
    is_told = _LABELLED(layout.vocabulary).match(text) or _tells_of_failed_request(layout, y)
    if not is_told or (y and layout.joiner(y - 1) is not None):
        return False
    rest = later[len(_hanging(layout, y, later)) :]
    is_last_line = all(other - 1 in layout.frame.wrapped for other in later) or _are_causes(layout, later)
    return is_last_line or (
        _starts_message(layout, y)
        and all(layout.rows[other].indent == 0 and not is_plain(layout.main_style(other, 0)) for other in rest)
    )


def _has_status(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text has a word of trouble, and then an HTTP status."""
    status = _STATUS(vocabulary).search(text, 0, 2 * _LEAD_IN_CHARACTERS)
    return bool(status and _TROUBLE(vocabulary).search(text, 0, status.start()))


def _tells_of_failed_request(layout: Layout, y: int) -> bool:
    """Whether the row is a program's word on a failed request. A model writes a sentence about it, with a subject."""
    vocabulary, content = layout.vocabulary, layout.rows[y].content
    if layout.rows[y].indent > 1 or content[0] in "-*`#" or _is_quoted(layout, y):
        return False  # code, or a point in a list
    if label := _FAILURE_LABEL(vocabulary).match(content):
        return bool(
            _TROUBLE(vocabulary).search(content, label.end()) and not _ARTICLE(vocabulary).match(content, label.end())
        )
    if not (status := _STATUS(vocabulary).search(content, 0, 2 * _LEAD_IN_CHARACTERS)):
        return False
    lead = content[: status.start()]
    is_sentence = any(words(vocabulary).search(lead) for words in (_SUPPOSES, _OWN_WORDS, _ANY_ARTICLE))
    is_sentence = is_sentence or bool(_GOES_ON.match(content, status.end()))
    return bool(_FAILURE(vocabulary).search(lead) or "://" in lead) and not is_sentence


def _is_error_with_advice(layout: Layout, y: int, later: list[int]) -> bool:
    """Whether a request has failed on row `y`, and one last row says what to do about it."""
    vocabulary, row = layout.vocabulary, layout.rows[y]
    if len(later) != 1 or row.indent or not _ADVISES(vocabulary).match(layout.rows[later[0]].content):
        return False
    is_request = _STATUS(vocabulary).search(row.content) or _NAMES_LIMIT(vocabulary).search(row.content)
    return bool(is_request and _LABELLED(vocabulary).match(row.content)) and not _is_quoted(layout, y)


def _is_quoted(layout: Layout, y: int) -> bool:
    """Whether the text above leads up to row `y`, as "It returns:" does."""
    above = next((row.content for row in reversed(layout.rows[max(y - 2, 0) : y]) if row.content), "")
    return above.endswith(layout.vocabulary["colons"]) or above.startswith("```")


def _are_causes(layout: Layout, rows: list[int]) -> bool:
    """Whether the rows are "Caused by:" and what is set in under that."""
    has_label = rows and _CAUSE(layout.vocabulary).match(layout.rows[rows[0]].content)
    return bool(has_label) and all(layout.rows[y].indent or y - 1 in layout.frame.wrapped for y in rows[1:])


def _is_reply(layout: Layout, y: int) -> bool:
    """Whether the row is ordinary reply text. If that follows an error, the turn did not end in the error."""
    text, ends = layout.rows[y].content, layout.vocabulary["sentence_ends"]
    return is_plain(layout.main_style(y, 0)) and (text.endswith(ends) or len(text.split()) > 5)
