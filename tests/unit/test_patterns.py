"""Python before 3.11.5, such as Debian 12's, matches a possessive repeat of a group wrongly. An atomic group works."""

import importlib
import pkgutil
import re
from re import _parser

import golemd.detect
import golemd.terminal
from golemd.vocabulary import DEFAULT


def repeats_a_group_possessively(node):
    if isinstance(node, tuple) and node and node[0] is _parser.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) != 1 or body[0][0] not in (_parser.IN, _parser.ANY, _parser.LITERAL, _parser.NOT_LITERAL):
            return True
    return isinstance(node, tuple | list | _parser.SubPattern) and any(map(repeats_a_group_possessively, node))


def patterns():
    for package in (golemd.detect, golemd.terminal):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for value in vars(importlib.import_module(module.name)).values():
                found = value(DEFAULT) if getattr(value, "__qualname__", "") == "pattern.<locals>.compiled" else value
                if isinstance(found, re.Pattern):
                    yield found


def test_no_pattern_repeats_a_group_possessively():
    every = [re.compile("(?:ab)++"), *patterns()]
    found = [each.pattern for each in every if repeats_a_group_possessively(_parser.parse(each.pattern, each.flags))]
    assert (found, len(every) > 100) == (["(?:ab)++"], True)
