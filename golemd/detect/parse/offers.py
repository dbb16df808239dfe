"""Reading the options that a question offers on its own line, as in [y/N]."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from golemd.approval import refuses
from golemd.detect.parse.numbers import also_takes_numbers
from golemd.vocabulary import Vocabulary, pattern

_WORD = r"(?:\w{0,8}+[(\[]\w[)\]][\w']{0,16}+|\^[A-Z]|[\w?'.-]{1,16}+|\[\w{1,16}+\])"
_BRACKETED = re.compile(rf"[\[(] ?({_WORD}(?>(?: ?[/,|] ?{_WORD}){{1,24}})) ?[\])]")
_CHARACTERS = re.compile(r"\[((?>(?:[^\s,\[\]],){2,24})[^\s,\[\]])\]")  # as git has them, with / among them
_MARKED = r"(?:[(\[]\w[)\]]|(?<!\S)\([a-z]{2}\)(?= [A-Z]))"  # a key: one letter, or two before a label
_QUOTED = re.compile(r'"[^"]{1,255}+"')
_WITH_NAME = rf"[(\[][a-zA-Z][)\]](?>(?:[a-z]{{1,16}}+ ){{1,4}}){_QUOTED.pattern}(?=, )"  # as in (r)ename to "a.txt"
_VERB = r"(?:,| or) (?!or )[a-z]{2,12}+ (?=[(\[]\w[)\]]\w)"  # as in "(r)eject, accept (t)emporarily"
_JOINT = rf"\b-(?=[a-zA-Z])|(?!{_VERB}) (?=[\w']{{1,16}}+(?![(\[]\w[)\]]))"  # between the words of one label
_WORDED = rf"[\w']{{0,16}}+{_MARKED}(?>(?:[\w']{{1,16}}+|{_JOINT}){{0,12}})"
_REMARK = r" \([\w.-]{3,40}+\)(?= ?[/|,])"  # as in "[a]lways (bash) / [q]uit"
_LETTER = rf"(?>{_WITH_NAME}|{_WORDED}(?:{_REMARK})?)"
_LETTERED = re.compile(
    rf"(?<![\w'])({_LETTER}(?>(?:(?:{_VERB}| ?[/|] ?|,? |, or | {{2,3}}+(?!\S{{3}} )){_LETTER}){{1,12}}))"
)
_INITIAL_BEHIND = r"(?=[a-zA-Z])[\w']{2,16}+ ?[(\[][a-zA-Z][)\]]"
_INITIALS_GAP = re.compile(r"(?<=[)\]])(?:(?:,? or |, )(?:an? )?| ?[/|] ?| {1,3}+)")
_INITIALS = re.compile(rf"(?<![\w'])({_INITIAL_BEHIND}(?>(?:{_INITIALS_GAP.pattern}{_INITIAL_BEHIND}){{1,12}}))")
_NUMBER_BEHIND = re.compile(
    r"(?<![\w.+-])(?P<label>\w[\w.+-]{0,31}+(?>(?: \w[\w.+-]{0,31}+){0,3})) [(\[](?P<key>\d{1,2}+)[)\]]"
)
_BEFORE_OPTION = pattern(r"^(?:{or_words}|{asking_verbs}) ", re.IGNORECASE)
_KEY_BEFORE_OR = pattern(r"[(\[]\w[)\]] {or_words} ")
_CLAUSE_END = pattern(r"(?:^|[^\w\s]|\b{linking_words}|\b{one_words}(?: new)?) *+$")
_HALF_MARKED = re.compile(r"(?<![^\s,/\[])([a-zA-Z])\)(?=[a-z])")  # as in "A)bort"
_MARKED_WORD = re.compile(r"(?<!\S)[(\[][a-zA-Z][)\]] ?[a-z]")
_BARE_YES_NO = pattern(
    r"(?<![\w/.])((?:{yes_words}|\[{yes_words}\])(?:/|\|(?=\w++>))(?:{no_words}|\[{no_words}\]))(?![\w/.])",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"(?<![\w/.])([Yy] or [Nn])(?=\W{0,4}+$)")
_YES_OR_ANY = pattern(r"[\[(]({yes_words}) ?[/|] ?\*[\])]", re.IGNORECASE)  # as in [y/*], where all else is no
_BARE_WORDS = re.compile(r"^([A-Z][a-zA-Z]{1,12}+(?>(?:/[A-Z][a-zA-Z]{1,12}+){1,6}))(?=\? ?$)")
_BARE_KEYS = re.compile(r"(?<![\w/.~:-])([a-zA-Z](?>(?:/[a-zA-Z?]){2,24}))(?= ?[?:>] ?$)")
# A letter each, as in (ynH). Without a question before it, [ny] is rather a default.
_PACKED = re.compile(r"[\[(]([yY][nN][a-zA-Z?]{0,24}+|(?<=\? .)ny[a-z]?+|[a-z]{3,12}+H)(?:\.\.\.|…)?[\])]")
_LEAVES_OUT_KEYS = re.compile(r"(?:\.\.\.|…) ?[\])]$")
_END = pattern(
    r"(?: ?[\[(][^\[\]()]{0,80}+[\])])?\s*+(?:\?\.)?[{question_marks}{colons}{hint_marks}{agent_prompts}]*+\s*+$"
)
_NAMES_PATH = pattern(
    r"\b{path_words}(?: \([^()]{0,80}+\))?[{colons}]? \[[\w.-]{2,16}+/[\w.-]{2,16}+\]$", re.IGNORECASE
)
_PATH_LABEL = pattern(r"\b{path_words} $", re.IGNORECASE)
_PLACE_LABEL = pattern(r"\b{place_words} $", re.IGNORECASE)
_ORDERS_TYPING = pattern(r"\b{typing_words} (?:an?|your) ", re.IGNORECASE)
_OR_VALUE = pattern(r"\b{or_words} (?:{articles} )?{value_words}\b", re.IGNORECASE)  # as in "a number or name"
_PREPOSITION = pattern(r" {prepositions} ", re.IGNORECASE)
_CALLS_FOR_CHOICE = pattern(r"\b{choosing_words}\b|[{question_marks}]", re.IGNORECASE)
_LETTERED_GAP = re.compile(_VERB + r"| ?[/|] ?|, (?:or )?| {1,3}+(?=[\w']{0,16}+[(\[]\w[)\]])")
_YES_OR_NO_DEFAULT = pattern(r"[{question_marks}] [\[(](?:{yes_words}|{no_words})[\])][{colons}]? $", re.IGNORECASE)
_LONE_LETTER = re.compile(r"(?<![\w'+^-])[a-zA-Z](?![\w'])")
_COMMAND = re.compile(r" /\w")  # as in "(or /quit)"
_KEY = re.compile(r"[(\[](\w|(?<=^\()[a-z]{2}(?=\) ))[)\]]")
_VALUE = pattern(r"\b{value_words}\b", re.IGNORECASE)
# Where choices that are spelled out may stand: in brackets, after the question, or after a verb.
_SPELLED_GROUP = re.compile(r"[\[(]((?>(?:[^\[\]()]|\(\w{1,16}+\)|\[\w{1,16}+\]){3,160}))[\])]")
_SPELLED_LEAD = pattern(r"(?:^|[{question_marks}] )(?:(?:{press_words}|{typing_words}) )?", re.IGNORECASE)
_SPELLED_GAPS = tuple(map(re.compile, (r"[/|]", r",(?: or)? | or ", r"  ", r" (?=\w[=:]\w)")))
_KEY_AND_MEANING = pattern(
    r"[\[(<'\"`]?(?P<key>[\w?]|{yes_words}|{no_words})"
    r"(?:[\])>'\"`]?(?: ?[=:] ?| - |(?<!\w\w) (?:{linking_words}|for) )|[\])>] )"
    r"(?P<label>[^\W\d][\w ',+-]{0,40}+)(?: ?[(\[][^()\[\]]{0,40}+[)\]])?",
    re.IGNORECASE,
)
_PLAIN_CHOICE = re.compile(r"[\w?](?:\(\w{1,16}+\))|[\w?][\w'-]{0,16}+(?>(?: [\w'-]{1,16}+){0,2})")
_TAIL_CHARACTERS, _MAX_SPELLED, _MAX_VERDICT_WORDS = 400, 12, 2

_Form = tuple[re.Pattern[str], re.Pattern[str] | str]  # of a group of choices, and of what separates them


class Offer(NamedTuple):
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    ends_line: bool = True
    first_row: int = 0  # of a list
    note: str = ""  # a row between a list and the line that asks
    takes_text: bool = False  # it has room for other words too, as in [y/n/<reason>]
    takes_other_keys: bool = False  # it leaves some out, as [ynW...] does
    takes_numbers: bool = False  # beside its letters, as in (1-3, [a]ll, [n]one)


def inline_offer(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the last choices that the line offers. Where more text follows, they must be unmistakably choices."""
    return _inline_offer(line[-_TAIL_CHARACTERS:], vocabulary)


@lru_cache(maxsize=256)
def _inline_offer(line: str, vocabulary: Vocabulary) -> Offer | None:
    if any(map(str.isupper, _HALF_MARKED.findall(line))):  # prose counts with "a)" and "b)"
        line = _HALF_MARKED.sub(r"(\1)", line)
    enclosed = ((_LETTERED, _LETTERED_GAP), (_CHARACTERS, ","), (_BRACKETED, "[/,|]"), (_PACKED, "(?<=.)(?=.)"))
    bare = ((_BARE_KEYS, "/"), (_BARE_WORDS, "/"), (_BARE_YES_NO(vocabulary), "[/|]"), (_YES_OR_NO, " or "))
    offer = _with_initials_behind(line, vocabulary) or _with_numbers_behind(line, vocabulary)
    offer = offer or _of_form(line, enclosed, vocabulary)
    offer = offer or _spelled(line, vocabulary) or _of_form(line, bare, vocabulary)
    if not offer and (found := _YES_OR_ANY(vocabulary).search(line)):
        keys = (found[1], min(vocabulary["no_words"], key=len))
        return Offer(keys, keys, bool(_END(vocabulary).match(line, found.end())), takes_text=True)
    if not offer or any(map(str.isdigit, offer.keys)):
        return offer
    is_decision = has_yes_and_no(offer.keys, vocabulary)
    if not also_takes_numbers(line, vocabulary, is_decision=is_decision):
        return offer
    return offer._replace(takes_numbers=True, takes_text=offer.takes_text or bool(_OR_VALUE(vocabulary).search(line)))


def _of_form(line: str, forms: Sequence[_Form], vocabulary: Vocabulary) -> Offer | None:
    for form, separator in forms:
        for found in reversed(list(form.finditer(line))):
            parts = (part.strip().removesuffix(" or") for part in _split(separator, found[1]))
            labels = tuple(part[1:-1] if re.fullmatch(r"\[\w+\]", part) else part for part in parts)
            if form is _LETTERED and len(labels) > 2 and labels[-1].strip("()[]") in _keys(labels[:-1]):
                labels = labels[:-1]  # the default
            if (has_more := bool(_LEAVES_OUT_KEYS.search(found[0]))) and has_yes_and_no(labels, vocabulary):
                labels = tuple(label for label in labels if label != "...")
            if form is _LETTERED and _KEY.fullmatch(labels[-1]) and _KEY_BEFORE_OR(vocabulary).match(labels[-2]):
                continue  # each key follows its words, as in "variant (a) or version (b)"
            if form is _BARE_WORDS and not any(map(refuses, labels)):
                continue  # such as "Host/IP?"
            keys, rest = _keys(labels), line[found.end() :].removeprefix("]").removeprefix(")")
            ends_line = bool(_END(vocabulary).match(rest))
            is_path = form is _BRACKETED and len(keys) == 2 and _NAMES_PATH(vocabulary).search(line[: found.end()])
            has_value, lead = any(names_value(key, vocabulary) for key in keys), line[: found.start()]
            is_path = is_path or (has_value and _PATH_LABEL(vocabulary).search(lead))  # (owner/repo)
            is_path = is_path or (has_value and _is_listing(found) and _PLACE_LABEL(vocabulary).search(lead))
            is_scale = {*keys} <= {*vocabulary["scale_words"]}
            is_remark = (is_path and not is_scale) or _is_remark(found[0], keys, rest, vocabulary)
            is_remark = is_remark or _tells_rules_of_value(line, found, vocabulary)
            # Where choices quote names, the text that follows may be more of them, in a form that is not read.
            nameless = tuple(key for key, label in zip(keys, labels, strict=True) if not _QUOTED.search(label))
            if are_answers(keys if ends_line else nameless, vocabulary) or (ends_line and not is_remark):
                has_more = has_more or (form is _LETTERED and bool(_MARKED_WORD.search(line, 0, found.start())))
                may_be_rules = not are_answers(keys, vocabulary) and (_is_listing(found) or not found[0].isascii())
                may_be_rules = may_be_rules and names_value(lead, vocabulary)
                return Offer(labels, keys, ends_line, takes_text=may_be_rules, takes_other_keys=has_more)
    return None


def _with_initials_behind(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the choices of a line that ends as "accept (a), reject (r) or skip (s)?" does."""
    found = next((each for each in _INITIALS.finditer(line) if _END(vocabulary).match(line, each.end())), None)
    if not (found and line[found.end() :].strip()):
        return None
    parts = _INITIALS_GAP.split(found[1])
    labels, keys = tuple(part[:-3].strip() for part in parts), _keys(tuple(parts))
    are_initials = all(label[0].lower() == key.lower() for label, key in zip(labels, keys, strict=True))
    lead = line[: found.start()]
    is_whole = _CLAUSE_END(vocabulary).search(lead) and not _KEY.search(lead)
    return Offer(labels, keys) if are_initials and len({*keys}) == len(keys) and is_whole else None


def _with_numbers_behind(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the choices of a line that ends as "small [0], medium [1], large [2]" does."""
    found = list(_NUMBER_BEHIND.finditer(line))
    keys = tuple(each["key"] for each in found)
    if len(keys) < 2 or keys not in (tuple(map(str, range(n, n + len(keys)))) for n in (0, 1)):
        return None
    gaps = (line[left.end() : right.start()] for left, right in pairwise(found))
    is_whole = all(gap.strip() in ("", ",", "/", "|") for gap in gaps) and _END(vocabulary).match(line, found[-1].end())
    lead = line[: found[0].start()].rstrip()
    if not is_whole or (lead and not lead.endswith(vocabulary["question_marks"] + vocabulary["colons"])):
        return None
    labels = tuple(_BEFORE_OPTION(vocabulary).sub("", each["label"]) for each in found)
    is_first_apart = lead or len(labels[0].split()) <= max(len(label.split()) for label in labels[1:])
    may_be_defaults = bool(lead) and not _CALLS_FOR_CHOICE(vocabulary).search(lead)
    return Offer(labels, keys, takes_text=may_be_defaults) if is_first_apart else None


def _is_listing(group: re.Match[str]) -> bool:
    return group[0].startswith("(") and group[0].endswith(")") and "," in group[0]


def _tells_rules_of_value(line: str, group: re.Match[str], vocabulary: Vocabulary) -> bool:
    """Whether the group is a remark such as "(letters, digits)", behind a label that wants a name or the like."""
    lead = line[: group.start()]
    noun = "".join(_PREPOSITION(vocabulary).split(lead)[0].split()[-1:])  # "Host type" and "Type of host" want a type
    subject = lead if _ORDERS_TYPING(vocabulary).search(lead) else noun
    return _is_listing(group) and names_value(subject, vocabulary) and not _CALLS_FOR_CHOICE(vocabulary).search(lead)


def _split(separator: re.Pattern[str] | str, group: str) -> list[str]:
    """Split a group of choices, but not inside a quoted name."""
    masked = _QUOTED.sub(lambda name: '"' * len(name[0]), group) if separator is _LETTERED_GAP else group
    edges = [0, *(edge for gap in re.finditer(separator, masked) for edge in gap.span()), len(group)]
    return [group[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _spelled(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return choices of any form, such as "(y = yes, n = no)". Yes and no, or numbers from 1, show what they are."""
    groups = [(found[1], line[found.end() :]) for found in _SPELLED_GROUP.finditer(line)][-2:]
    ends = " >" + "".join(vocabulary["colons"] + vocabulary["question_marks"])
    tails = [(line[found.end() :].rstrip(ends), "") for found in _SPELLED_LEAD(vocabulary).finditer(line)][-2:]
    for text, rest in (*reversed(groups), *reversed(tails)):
        for gap in _SPELLED_GAPS:
            parts = [part.strip() for part in gap.split(text) if part.strip()]
            choices = [_spelled_choice(part, vocabulary) for part in parts[:_MAX_SPELLED]]
            labels, keys = (tuple(each[n] for each in choices if each) for n in (0, 1))
            is_prose = line.startswith(text) and labels == keys  # such as "yes, no"
            is_counted = labels != keys and keys == tuple(map(str, range(1, max(len(parts), 2) + 1)))
            are_choices = has_yes_and_no(keys, vocabulary) or (
                is_counted and rest.strip() and _END(vocabulary).match(rest)
            )
            if all(choices[:2]) and are_choices and len({*keys}) == len(keys) and not is_prose:
                return Offer(labels, keys, bool(_END(vocabulary).match(rest)), takes_text=not all(choices))
    return None


def _spelled_choice(part: str, vocabulary: Vocabulary) -> tuple[str, str] | None:
    """Return the label and the key of one choice, or None for a placeholder or a remark."""
    if found := _KEY_AND_MEANING(vocabulary).fullmatch(part):
        return found["label"].strip(), found["key"]
    word = part.strip("'\"`")
    return (word, word[0] if "(" in word else word) if _PLAIN_CHOICE.fullmatch(word) else None


def keys_in_any_form(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the keys of a row such as "yes  no", or the lone letters of "Yes (y)  No (n)", if yes and no are there."""
    words = tuple(line.split())
    if len(words) == 2 and has_yes_and_no(words, vocabulary) and min(map(len, words)) > 1:
        return Offer(words, tuple(word[0].lower() for word in words))
    keys = tuple(dict.fromkeys(_LONE_LETTER.findall(line)))
    return Offer(keys, keys) if has_yes_and_no(keys, vocabulary) else None


def has_yes_and_no(keys: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    lower = {key.casefold() for key in keys}
    return not (lower.isdisjoint(vocabulary["yes_words"]) or lower.isdisjoint(vocabulary["no_words"]))


def ends_in_yes_or_no(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line ends in choices that have yes and no among them."""
    offer = inline_offer(line, vocabulary)
    return bool(offer and offer.ends_line and has_yes_and_no(offer.keys, vocabulary))


def defaults_to_yes_or_no(line: str, vocabulary: Vocabulary) -> bool:
    """Whether the line ends in a question that shows only its default, as "Quit? (y) " does."""
    return bool(_YES_OR_NO_DEFAULT(vocabulary).search(line[-_TAIL_CHARACTERS:]))


def names_value(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text speaks of something to be typed freely, such as a name."""
    return bool(_VALUE(vocabulary).search(text))


def are_answers(keys: tuple[str, ...], vocabulary: Vocabulary) -> bool:
    """Whether these can only be choices: yes and no, or several single keys."""
    are_letters = len(set(keys)) > 2 and all(len(key) == 1 and not key.isdigit() for key in keys)
    return are_letters or has_yes_and_no(keys, vocabulary)


def is_approval(offer: Offer, vocabulary: Vocabulary) -> bool:
    """Whether one label agrees and another refuses. In a reply's list, each "Yes" and "No" goes on with its reason."""
    verdicts = vocabulary["yes_words"] + vocabulary["assents"]
    labels = [re.findall(r"\w+", label.casefold()) or [""] for label in offer.labels]
    # A verb agrees only when it stands alone: "Apply the patch now" is a step that a reply proposes.
    agreeing = [w for w in labels if w[0] in verdicts or (len(w) == 1 and w[0] in vocabulary["approval_verbs"])]
    refusing = [words for words, label in zip(labels, offer.labels, strict=True) if refuses(label)]
    return bool(agreeing and refusing) and min(map(len, agreeing + refusing)) <= _MAX_VERDICT_WORDS


def _keys(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Return what to type for each label. Marked letters that are all capitals are so only for the eye."""
    marked = [_KEY.search(label) for label in labels]
    are_capitals = all(key[1].isupper() for key in marked if key)
    letters = (key and (key[1].lower() if are_capitals else key[1]) for key in marked)
    return tuple(letter or label for letter, label in zip(letters, labels, strict=True))


def _is_remark(group: str, keys: tuple[str, ...], rest: str, vocabulary: Vocabulary) -> bool:
    """Whether a group at the end of a line is something else: a count, a format, plurals, or a list of names."""
    is_count = len(keys) == 2 and all(map(str.isdigit, keys)) and keys != ("1", "2")
    is_format = all(len(key) > 1 and len(set(key)) == 1 for key in keys)
    values = sum(names_value(key, vocabulary) for key in keys)
    is_format |= values == len(keys) or ("," in group and 2 * values >= len(keys))  # such as "(host, port)"
    is_listing = "," in group and rest.lstrip().startswith(vocabulary["question_marks"])
    has_names = any(mark in group for mark in ".-") and not (group[0] == "[" and "," not in group)
    is_aside = bool(_COMMAND.search(group)) or keys[0].casefold() in vocabulary["example_words"]
    is_format |= any(not key.strip(".") for key in keys[:1])  # such as "./app"
    return is_count or is_format or len(set(keys)) < len(keys) or is_listing or has_names or is_aside
