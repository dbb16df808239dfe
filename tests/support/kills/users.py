"""Clients that each type into one program, as a careful script would, and note what they were told."""

import contextlib
import json
import random
import time
from collections import Counter

from golemd.client import ClientError, Golem, UnconfirmedError
from golemd.client.errors import UnansweredError
from tests.support.kills.audit import DONE, REFUSED, UNCONFIRMED, check_answers, check_messages
from tests.support.system import PATIENCE

_LINE_READER = """while read -r -p '> ' line; do echo "{\\"message\\": \\"$line\\"}" >>heard; echo Heard; done"""


def _outcome_of(request, *arguments, doubtful=UnconfirmedError, **options):
    try:
        request(*arguments, **options)
    except doubtful:
        return UNCONFIRMED
    except ClientError:
        return REFUSED
    return DONE


class User:
    def __init__(self, golem, name, seed, *quirks):
        self.name, self._golem, self._quirks = name, golem, quirks
        self._client, self._chance = Golem(golem.locations.socket), random.Random(f"{seed} {name}")
        self._outcomes = {}

    async def start(self):
        if "lines" in self._quirks:
            await self._golem.start(self.name, _LINE_READER)
        else:
            await self._golem.start_program(self.name, "agent", *self._quirks)

    def run(self, over):
        """Type until the event `over` is set and something has arrived. Call this on a thread."""
        deadline = None
        while not (over.is_set() and self._is_finished()):
            deadline = deadline or (over.is_set() and time.monotonic() + 2 * PATIENCE)
            assert not deadline or time.monotonic() < deadline, f"{self.name} is stuck:\n{self._describe()}"
            time.sleep(self._chance.uniform(0, 0.4))
            with contextlib.suppress(ClientError):
                self._step(is_over=over.is_set())

    def check(self):
        """Check what the program received, and return the counts of the outcomes."""
        check_messages(self._outcomes, [text for text in self._golem.heard("message") if f"{self.name}-" in text])
        return Counter(self._outcomes.values())

    def _describe(self):
        return f"{self._client.session(self.name)}\n{self._client.screen(self.name)}"

    def _next_message(self):
        return f"{self._chance.choice(('say', 'say', 'work 0.3'))} {self.name}-{len(self._outcomes)}"


class Sender(User):
    kind = "sends"

    def _is_finished(self):
        return [*self._outcomes.values()][-1:] == [DONE]

    def _step(self, is_over):
        # The line is cleared only after a refusal, so that a draft left by a crash is put to the test.
        if [*self._outcomes.values()][-1:] == [REFUSED]:
            self._client.keys(self.name, "ctrl-u")
        text = self._next_message()
        self._outcomes[text] = _outcome_of(self._client.send, self.name, text, timeout=PATIENCE)


class Queuer(User):
    """A message counts as done if it was accepted, and then left the queue without being reported as held."""

    kind = "queued messages"
    _is_drained = False

    def _is_finished(self):
        return self._is_drained

    def _step(self, is_over):
        waiting = self._client.queue(self.name)
        self._is_drained = is_over and not waiting and DONE in self._outcomes.values()
        if waiting and (problem := waiting[0].problem):
            self._outcomes[waiting[0].text] = UNCONFIRMED if "not be repeated" in problem else REFUSED
            self._client.keys(self.name, "ctrl-u")
            self._client.queue(self.name, cancel=waiting[0].id)
        elif len(waiting) < 3 and not (is_over and DONE in self._outcomes.values()):
            text = self._next_message()
            self._outcomes[text] = _outcome_of(self._client.enqueue, self.name, text, doubtful=UnansweredError)


class Answerer(User):
    """It answers each numbered prompt by its id, and at times the one before, which must be refused."""

    kind = "answers"

    async def start(self):
        self._attempts, self._closed = [], None
        await self._golem.start_program(self.name, "look_alikes", self._golem.home / self.name, "stays", *self._quirks)

    def check(self):
        lines = (self._golem.home / self.name).read_text().splitlines()
        (self._golem.home / f"{self.name}.attempts").write_text("\n".join(map(json.dumps, self._attempts)))
        check_answers(self._attempts, [tuple(json.loads(line)[:2]) for line in lines])
        return Counter(outcome for _, _, outcome in self._attempts)

    def _is_finished(self):
        return any(outcome == DONE for _, _, outcome in self._attempts[-1:])

    def _step(self, is_over):
        is_stale = self._closed and self._chance.random() < 0.2
        if prompt := self._closed if is_stale else self._client.wait(self.name, "blocked", timeout=PATIENCE).prompt:
            command = prompt.context.split("\n")[-1].strip()
            choice = random.Random(command).choice(prompt.options)
            outcome = _outcome_of(self._client.answer, self.name, choice, prompt=prompt.id)
            self._attempts.append((command, choice, outcome))
            self._closed = prompt if outcome == DONE else self._closed
