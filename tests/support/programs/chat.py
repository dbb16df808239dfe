"""A line-oriented agent. Its input and its approvals are both lines of a line editor."""

import sys

from prompt_toolkit import prompt

while True:
    message = prompt(sys.argv[1])
    if "edit" in message:
        print("applied" if prompt("Apply the change? [y/N/d/q/?]  ") == "y" else "skipped")
    else:
        print("Reply:", message[::-1])
