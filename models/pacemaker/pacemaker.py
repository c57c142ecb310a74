#!/usr/bin/env python3
"""A pacemaker that keeps to pacemaker.puml, as a program for `tazo conform`."""

import sys
from fractions import Fraction

THRESHOLD = 3
INTERVALS = {"rest": 1000, "walk": 1000, "exercise": 600}
AFTER_SENSING = 250
AFTER_PACING = 320
LOW_PACES = 2


class Pacemaker:
    """Paces a heart that stays silent, and harder if that goes on."""

    def __init__(self) -> None:
        self.outputs: list[str] = []
        self.level = "rest"
        self.paced = 0
        self.deaf_until = Fraction(0)
        self.due = Fraction(INTERVALS[self.level])

    def accept(self, signal: str, value: str, now: Fraction) -> None:
        if now < self.deaf_until:
            return
        if signal == "Activity":
            self.level = value
        elif int(value) >= THRESHOLD:
            self.outputs.append("Beat")
            self.paced = 0
            self.start_cycle(now, AFTER_SENSING)

    def pace(self, now: Fraction) -> None:
        self.outputs.append("Pace(low)" if self.paced < LOW_PACES else "Pace(high)")
        self.paced += 1
        self.start_cycle(now, AFTER_PACING)

    def start_cycle(self, now: Fraction, refractory: int) -> None:
        self.deaf_until = now + refractory
        self.due = now + INTERVALS[self.level]


def serve(pacemaker: Pacemaker) -> None:
    """Speaks the protocol of docs/conformance.md in virtual time."""
    now = Fraction(0)
    for line in sys.stdin:
        order, argument = line.split()
        if order == "input":
            signal, _, value = argument.removesuffix(")").partition("(")
            pacemaker.accept(signal, value, now)
            continue
        start, end = now, now + Fraction(argument)
        if not pacemaker.outputs and pacemaker.due <= end:
            now = pacemaker.due
            pacemaker.pace(now)
        if pacemaker.outputs:
            print("output", pacemaker.outputs.pop(0), now - start, flush=True)
        else:
            now = end
            print("quiet", flush=True)


if __name__ == "__main__":
    serve(Pacemaker())
