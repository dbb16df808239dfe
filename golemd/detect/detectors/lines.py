"""What a line of text is, by its form: a question, a label, a secret's, or a word on work in progress."""

import re

from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB
from golemd.detect.parse.hints import KEY_NAME, LEAVING_HINT
from golemd.detect.parse.key_bar import BAR_ROWS
from golemd.detect.parse.offers import Offer, has_yes_and_no, inline_offer, names_value
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import DEFAULT, Vocabulary, pattern

IN_BRACKETS = r"[\[(][^\[\]()]{0,200}+[\])]"
_ENDS_ASKING = pattern(
    r"[^\s{question_marks}] ?[{question_marks}](?: ?"
    + IN_BRACKETS
    + r"){0,2}\s*+[{question_marks}{colons}{hint_marks}>]{0,4}+\s*+$"
)
_PRESS = pattern(
    r"\b{press_words} (?:\w{1,8}+ ){0,2}\W?(?:{pressed_keys}|{yes_words}\W? {linking_words})\b"
    r"(?!\W? {linking_words} {interrupt_words}\W*+$)",
    re.IGNORECASE,
)
_ARROW = r"[-=]{0,3}+[{agent_prompts}{box_prompts}{hint_marks}]{1,3}+"
_LABELS = pattern(rf"[{{colons}}]\s*+$|[{{colons}}] (?:{IN_BRACKETS}|{_ARROW}) $")
_PHRASE_AND_ARROW = pattern(rf"([A-Z][a-zA-Z']*+(?>(?: [a-zA-Z][a-zA-Z'/,]*+){{1,12}})) ?{_ARROW} $")
_ENDS_IN_ARROW = pattern(rf" {_ARROW} $")
# A gutter, a picture or a step's tag before a label, and remarks in it. A prompt's own brackets touch its arrow.
_AROUND_WORDS = re.compile(rf"^[^\w\[(]{{0,12}}+(?:\[[\w/]{{1,16}}+\] |\d{{1,2}}+[.)] )?| {IN_BRACKETS}(?= )")
_GIVES_SAMPLE = pattern(r"\w \({sample_labels}[{colons}, ]")
_NAMES_ANSWER = pattern(  # one word in lower case, joined to its arrow, may be the name of a host or a REPL
    r"(?i:(?:[^\W\d]{1,24}+ ){0,4}(?:{deciding_words}|{asking_verbs})"
    r"|(?-i:(?![a-z]{1,24}+\S))(?:[^\W\d]{1,24}+ ){0,4}(?:{value_words}|{option_words}))"
    r" ?[-=]?[{agent_prompts}{box_prompts}{hint_marks}=]{1,3}+ $"
)
_CALLS_FOR_APPROVAL = pattern(r"\W{0,4}+(?=[A-Z])(?i:{approval_verbs})\b[^{question_marks}.]{0,120}+[{question_marks}]")
_CALLS_FOR_INPUT = pattern(
    r"(?=[A-Z])(?i:{typing_words}|{asking_verbs}|{requesting_words}) (?!{linking_words} |[a-z]{2,24}+(?<=ing) )[a-z]"
)
_ORDERS_CONFIRMATION = pattern(
    r"\W{0,4}+{linking_words} {proceeding_words},? {typing_words} (?:['\"`]\w|\S{1,64}+ {or_words} )", re.IGNORECASE
)
_OPEN_QUESTION = pattern(r"(?=[A-Z])(?i:{open_question_words})\b")
_INVITES = pattern(r"(?<!\w)(?:{message_words}|{chat_words}|{leaving_commands})s?\b", re.IGNORECASE)
_TIP = re.compile(r" /[a-z]|\b(?:Ctrl|Alt|Shift)[+-]")
_MAY_BE_LEFT = pattern(r"\b(?:{enter_keys}|{empty_words})\W? {linking_words} {leaving_as_is_words}\b", re.IGNORECASE)
_HISTORY_SEARCH = pattern(r"\b{history_searches}\b", re.IGNORECASE)
_SECRET = pattern(
    r"{secret_words}|\b{secret_whole_words}\b|(?<![^\W_]){secret_ends}\W{0,6}+$"
    r"|^\W{0,4}+(?:(?:{typing_words}|{requesting_words}) (?:\w{1,16}+ ){1,2})?{secret_ends}"
    r"(?:,| \(| for )[^{colons}]{1,80}+[{colons}] ?$",  # with a remark, it must be all that the label names
    re.IGNORECASE,
)
_TELLS_OF_WORK = pattern(
    r"^\W{0,8}+{work_words}(?:\W*+$| (?!.*[{colons}]\s*+$))|\d ?%|{ellipses}\s{0,4}+$", re.IGNORECASE
)
_WORDED = re.compile(r"(?:[^\w\0-\x7f]{1,2} )?[^\W\d].{0,160}[\w)\]'\"] $")
_SPINNER = re.compile(r" {0,8}[\u2801-\u28ff]")
_GAUGE = re.compile(r"\d ?%|-- ?[Mm]ore ?--|\(END\)")
_BAR = re.compile(r"[\u2588-\u258f]{3}")
# At any other rate than zero, a monitor's screen moves.
_NO_TRAFFIC = re.compile(r"(?<![\d.,])0(?:[.,]0++)? ?[kKMG]?i?(?:[Bb]|bit)/s(?:ec)?\b")
_CLOCK = re.compile(r"\d:[0-5]\d\b")
_PROCEEDS = pattern(r"\b{proceeding_words}\b", re.IGNORECASE)
_KEY_AFTER_QUESTION = pattern(r"\S[{question_marks}] \W?(?:{press_words} \W?)?" + KEY_NAME + "(.*)", re.IGNORECASE)
_SETTLES = pattern(r"\b(?:{proceeding_words}|{deciding_words})\b", re.IGNORECASE)
_KEY_LEGEND = re.compile(r"(?>(?:[\[(<]\w[\])>] [^\[(<?:]{2,40}+){4,12})")
_HELP_KEY = re.compile(r"\[\?\] \w{1,16}+ {1,8}+\[\w{1,8}+\] ?\w")  # the first of a legend, as in "[?] Help [q] Quit"
_KEY_BRACKETS = re.compile(r"[\[\]()]")
_STARTS_WITH_KEY = re.compile(r"[\[(<^]|\S\W|F\d")
_WORD_ASKS = pattern(r"""[\w'")\]][{question_marks}](?!\S)""")
_HELPS = pattern(r"\b{help_words}\b", re.IGNORECASE)
_APPROVES = pattern(r"\b{approval_verbs}\b", re.IGNORECASE)
_RECOVERS = pattern(r"\b{recovery_words}\b", re.IGNORECASE)
_QUITS = pattern(r"\b(?!{help_words}){leaving_commands}\b", re.IGNORECASE)
_LEAVES = pattern(r"\b{leaving_words}\b", re.IGNORECASE)
_WATCHES = pattern(r"\b{watching_words}\b", re.IGNORECASE)
_ADVICE = pattern(r"\W{0,8}+{advice_labels}(?: [^{colons}]{1,40}+)?[{colons}]", re.IGNORECASE)
_SERVES = re.compile(r"\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0):\d|\[::1?\]:\d")
_TAIL_CHARACTERS, _NEAR_ROWS, _LEAST_EVERYDAY_KEYS = 400, 8, 6


def asks(line: str, vocabulary: Vocabulary = DEFAULT) -> bool:
    """Whether the line is a question, offers options such as [y/N], or tells the user to press a key."""
    return is_question(line, vocabulary) or bool(_PRESS(vocabulary).search(line[-_TAIL_CHARACTERS:]))


def is_question(line: str, vocabulary: Vocabulary) -> bool:
    is_marked = line.startswith(("? ", "[?] ")) and ASKING_MARK(vocabulary).sub("", line[:8]).strip()
    return bool(
        (is_marked and not _HELP_KEY.match(line))
        or _ENDS_ASKING(vocabulary).search(line[-_TAIL_CHARACTERS:])
        or inline_offer(line, vocabulary)
    )


def tells_how_to_decide(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line is a question and then how to answer it, as in "Run it? Enter to confirm, or say why not"."""
    found = _KEY_AFTER_QUESTION(vocabulary).search(line[-_TAIL_CHARACTERS:])
    return bool(found and _SETTLES(vocabulary).search(found[1]))


def deciding_keys(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the keys of a row that starts with them, if one settles something, as "(A)ccept" and "(s)kip" do."""
    offer = inline_offer(line, vocabulary)
    if not offer or any(len(key) > 1 for key in offer.keys):
        return None
    words = [_KEY_BRACKETS.sub("", label) for label in offer.labels]
    has_lead = any(map(str.islower, _KEY_BRACKETS.sub("", line).partition(words[0])[0]))
    settles = any(each(vocabulary).search(word) for each in (_APPROVES, _RECOVERS) for word in words)
    return offer if settles and not has_lead else None


def tells_how_to_go_on(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_PROCEEDS(vocabulary).search(line))


def is_advice(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_ADVICE(vocabulary).match(line))


def is_label(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line ends in a colon, or is a phrase and an arrow. A REPL's prompt is a name, and no phrase."""
    if _LABELS(vocabulary).search(line[-_TAIL_CHARACTERS:]):
        return True
    if not line.endswith(" ") or len(line) > _TAIL_CHARACTERS:
        return False
    words = _AROUND_WORDS.sub("", line)
    phrase = _PHRASE_AND_ARROW(vocabulary).match(words)
    if (phrase and any(map(str.islower, phrase[1].split()))) or names_answer(words, vocabulary):
        return True
    is_value = (phrase and is_secret(words, vocabulary)) or _GIVES_SAMPLE(vocabulary).search(line)
    return bool((is_value or calls_for_input(words, vocabulary)) and _ENDS_IN_ARROW(vocabulary).search(words))


def names_answer(line: str, vocabulary: Vocabulary) -> bool:
    """Whether a line that ends as a REPL's prompt does names a value or a decision, as "Name> " and "approve> " do."""
    return bool(_NAMES_ANSWER(vocabulary).match(line))


def calls_for_approval(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line asks as a program does, with no subject: "Apply this change?"."""
    found = _CALLS_FOR_APPROVAL(vocabulary).match(line)
    return bool(found and (found.end() == len(line) or inline_offer(line, vocabulary)))


def is_history_search(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_HISTORY_SEARCH(vocabulary).search(line[:_TAIL_CHARACTERS]))


def is_prompt_like(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line asks, or ends as a label or a prompt does."""
    return asks(line, vocabulary) or is_label(line, vocabulary) or line.rstrip().endswith(vocabulary["agent_prompts"])


def is_worded(line: str) -> bool:
    """Whether the line is some words and then a blank, which leaves room for an answer."""
    return bool(_WORDED.match(line))


def calls_for_input(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line starts as an order to type or choose something, as "Enter a number" does."""
    return bool(_CALLS_FOR_INPUT(vocabulary).match(line))


def calls_for_value(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line tells how to skip a name, a secret or the like, or orders one and is no invitation to chat.

    A word to be typed as a confirmation is such a value too.
    """
    if _ORDERS_CONFIRMATION(vocabulary).match(line):
        return not (_INVITES(vocabulary).search(line) or _TIP.search(line))
    is_value = names_value(line, vocabulary) or is_secret(line, vocabulary)
    if not is_value or _TIP.search(line):
        return False
    wants_flag = " --" in line.partition("(")[0]
    is_for_now = line.casefold().startswith(vocabulary["pleading_words"]) and not wants_flag
    is_advice = _INVITES(vocabulary).search(line) or (line.rstrip().endswith(".") and not is_for_now)
    return bool(_MAY_BE_LEFT(vocabulary).search(line)) or (calls_for_input(line, vocabulary) and not is_advice)


def asks_for_value(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line wants a name, a secret or the like, as an order, a question or a label."""
    is_value = (names_value(line, vocabulary) or is_secret(line, vocabulary)) and not _INVITES(vocabulary).search(line)
    is_open = _OPEN_QUESTION(vocabulary).match(line) and (is_question(line, vocabulary) or line[-1].isalpha())
    return bool(is_value and (is_open or is_label(line, vocabulary))) or calls_for_value(line, vocabulary)


def is_arrow_for_value(seen: Observation) -> bool:
    """Whether the cursor's line ends in an arrow, directly under a call for a value."""
    (start, line), vocabulary = line_at_cursor(seen), seen.scene.vocabulary
    has_arrow = start > 0 and line.endswith(" ") and line[:-1].endswith(vocabulary["agent_prompts"])
    return has_arrow and calls_for_value(seen.scene.layout.rows[start - 1].content, vocabulary)


def is_secret(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_SECRET(vocabulary).search(line[-_TAIL_CHARACTERS:]))


def tells_of_work(line: str, vocabulary: Vocabulary) -> bool:
    return bool(_TELLS_OF_WORK(vocabulary).search(line[-_TAIL_CHARACTERS:]))


def line_at_cursor(seen: Observation) -> tuple[int, str]:
    """Return the first row of the caret's line, and its text without any answer typed so far."""
    start, line = seen.scene.layout.caret_line()
    return start, line.removesuffix(seen.keyboard.line) or line


def has_spinner(seen: Observation, line: str) -> bool:
    """Whether `line` may be the title of a spinner, which can sound like a question."""
    return bool(_SPINNER.match(line) or seen.motion.animated_rows(seen.now))


def is_serving(seen: Observation) -> bool:
    """Whether the text gives a local address and ends with a key to leave by, as a development server's does."""
    rows, vocabulary = _last_rows(seen), seen.scene.vocabulary
    if rows and _KEY_LEGEND.fullmatch(rows[-1]) and LEAVING_HINT(vocabulary).search(rows[-1]):
        is_boxed = seen.scene.layout.rows[seen.scene.layout.filled_rows[-1]].right_border
        return bool(is_boxed or any(map(_SERVES.search, rows))) and not _wants_more(rows[-2:-1], vocabulary)
    ending = rows[-1:] if seen.scene.layout.caret_line()[1].strip() else rows[-2:]
    has_hint = any(map(LEAVING_HINT(vocabulary).search, ending))
    return has_hint and any(map(_SERVES.search, rows)) and not _wants_more(rows[-1:], vocabulary)


def only_accepts_keys(seen: Observation, *, may_be_picker: bool = False) -> bool:
    """Whether the screen is that of a monitor, a pager, a gauge or a server: it shows things, and asks nothing.

    Where it `may_be_picker`, a key to leave by is no sign of that.
    """
    vocabulary, layout, frame = seen.scene.vocabulary, seen.scene.layout, seen.scene.frame
    if rests_on_key_bar(seen.scene) or (_KEY_LEGEND.fullmatch(seen.scene.last_line) and is_serving(seen)):
        return True
    fills_page = any(frame.rows[:2]) and any(frame.rows[-2:])
    is_page = frame.alternate_screen or (fills_page and not frame.cursor_visible and not frame.scrolled)
    rows = [layout.rows[y].content for y in layout.filled_rows] if is_page else _last_rows(seen)
    if any(map(_PROCEEDS(vocabulary).search, rows[-_NEAR_ROWS if is_page else -2 :])):
        return False
    if (has_legend := ends_in_legend(seen)) or _wants_more(rows[-1:], vocabulary):
        return has_legend
    edges = {*rows[:_NEAR_ROWS], *rows[-_NEAR_ROWS:]}  # where a page has its hints
    if any(_SERVES.search(row) or (not may_be_picker and LEAVING_HINT(vocabulary).search(row)) for row in edges):
        return True
    if any(map(_WATCHES(vocabulary).search, rows[-2:])):
        return True
    if not is_page:  # earlier lines are only a log
        return any(map(_GAUGE.search, rows[-1:])) or any(map(_BAR.search, rows[-3:]))
    return has_figures(rows) or (fills_page and not any(row.endswith(vocabulary["question_marks"]) for row in rows))


def has_figures(rows: list[str]) -> bool:
    return any(mark.search(row) for row in rows for mark in (_GAUGE, _BAR, _CLOCK, _NO_TRAFFIC))


def has_clock(rows: list[str]) -> bool:
    return any(map(_CLOCK.search, rows))


def page_footer(scene: Scene) -> list[int]:
    """Return the rows of text at the very bottom of a full screen."""
    rows = scene.layout.filled_rows[-2:] if scene.frame.alternate_screen else ()
    return [y for y in rows if y >= scene.frame.size.rows - 2]


def rests_on_key_bar(scene: Scene) -> bool:
    """Whether a page has its everyday bar of keys: many, one for help, none that settles, and nothing asked above."""
    labels, vocabulary = tuple(label.strip("[]") for _, label in scene.key_bar), scene.vocabulary
    if len(labels) < _LEAST_EVERYDAY_KEYS or has_yes_and_no(labels, vocabulary):
        return False
    words, above = " ".join(labels), [row.content for row in scene.layout.rows[:-BAR_ROWS]]
    if (
        not _HELPS(vocabulary).search(words)
        or _SETTLES(vocabulary).search(words)
        or _RECOVERS(vocabulary).search(words)
    ):
        return False
    if scene.frame.cursor_visible and scene.frame.cursor_row < len(above) and scene.frame.before_cursor.strip():
        return False  # a field
    calls = (_WORD_ASKS(vocabulary).search, _PRESS(vocabulary).search, ASKING_VERB(vocabulary).match)
    is_asked = any(inline_offer(row, vocabulary) or any(call(row) for call in calls) for row in above)
    return not (is_asked or _wants_more(above[-1:], vocabulary))


def shows_notice_over_bar(scene: Scene) -> bool:
    """Whether a page at rest has a notice in brackets just above its bar of keys."""
    row = scene.layout.rows[-BAR_ROWS - 1].content if rests_on_key_bar(scene) else ""
    return row.startswith("[") and row.endswith("]")


def ends_in_legend(seen: Observation) -> bool:
    """Whether a full screen ends in a row of keys that it accepts at any time, as "[s]ort [h]elp [q]uit" is."""
    layout, vocabulary, last = seen.scene.layout, seen.scene.vocabulary, seen.scene.last_line
    if not (footer := page_footer(seen.scene)) or _WORD_ASKS(vocabulary).search(last):
        return False
    offer, words = inline_offer(last, vocabulary), _KEY_BRACKETS.sub("", last)
    if layout.caret and not (layout.caret[0] > footer[-1] and _QUITS(vocabulary).search(words)):
        return False  # the cursor may rest under a legend, but so it does under a question
    above = [row.content for row in layout.rows[max(footer[-1] - 2, 0) : footer[-1]]]
    if (offer and has_yes_and_no(offer.keys, vocabulary)) or _SETTLES(vocabulary).search(words):
        return False
    if _RECOVERS(vocabulary).search(words) or any(map(_WORD_ASKS(vocabulary).search, above)):
        return False
    is_all_keys = offer and last.startswith(offer.labels[0]) and _LEAVES(vocabulary).search(words)
    is_monitor = is_all_keys and has_figures([layout.rows[y].content for y in layout.filled_rows])
    return bool(is_monitor or (_HELPS(vocabulary).search(words) and _STARTS_WITH_KEY.match(last)))


def _wants_more(rows: list[str], vocabulary: Vocabulary) -> bool:
    """Whether one of the rows asks, is a label, or tells how to go on."""
    is_named = (any(map(str.isalpha, row)) and is_label(row, vocabulary) for row in rows)
    return any(is_named) or any(is_question(row, vocabulary) or _PROCEEDS(vocabulary).search(row) for row in rows)


def _last_rows(seen: Observation) -> list[str]:
    layout = seen.scene.layout
    return [layout.rows[y].content for y in layout.filled_rows[-_NEAR_ROWS:]]
