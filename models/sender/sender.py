#!/usr/bin/env python3
"""A stop-and-wait sender that keeps to sender.puml, as a program for `tazo conform`."""

import sys
from fractions import Fraction

TIMEOUT = 30
MAX_TRIES = 3
NUMBERS = 4
REST = 50


class Sender:
    """Repeats each frame until it is acknowledged, or gives up and rests."""

    def __init__(self) -> None:
        self.outputs: list[str] = []
        self.seq = 0
        self.tries = 0
        self.urgent = "false"
        self.timeout: Fraction | None = None
        self.rests_until = Fraction(0)

    def accept(self, signal: str, value: str, now: Fraction) -> None:
        is_idle = self.timeout is None
        if signal == "Submit" and is_idle and now >= self.rests_until:
            self.tries, self.urgent = 0, value
            self.transmit(now)
        elif signal == "Ack" and not is_idle and int(value) == self.seq:
            self.outputs.append(f"Delivered({self.tries})")
            self.seq = (self.seq + 1) % NUMBERS
            self.timeout = None

    def transmit(self, now: Fraction) -> None:
        self.tries += 1
        self.outputs.append(f"Frame({self.seq},{self.urgent})")
        self.timeout = now + TIMEOUT

    def time_out(self, now: Fraction) -> None:
        if self.tries < MAX_TRIES:
            self.transmit(now)
        else:
            self.outputs.append(f"Failed({self.seq})")
            self.timeout, self.rests_until = None, now + REST


def serve(sender: Sender) -> None:
    """Speaks the protocol of docs/conformance.md in virtual time."""
    now = Fraction(0)
    for line in sys.stdin:
        order, argument = line.split()
        if order == "input":
            signal, _, value = argument.removesuffix(")").partition("(")
            sender.accept(signal, value, now)
            continue
        start, end = now, now + Fraction(argument)
        if not sender.outputs and sender.timeout is not None and sender.timeout <= end:
            now = sender.timeout
            sender.time_out(now)
        if sender.outputs:
            print("output", sender.outputs.pop(0), now - start, flush=True)
        else:
            now = end
            print("quiet", flush=True)


if __name__ == "__main__":
    serve(Sender())
