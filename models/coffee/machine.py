#!/usr/bin/env python3
"""A coffee machine that keeps to machine.puml, as a program for `tazo conform`.

It speaks the protocol of docs/conformance.md: in virtual time, or with --time-unit in real time.
"""

import argparse
import sys
import time
from fractions import Fraction


class Machine:
    """Takes a coin, and serves strong coffee to those who then wait long enough."""

    def __init__(self) -> None:
        self.paid_at: Fraction | None = None

    def is_strong(self, waited: Fraction) -> bool:
        return waited > 40

    def accept(self, signal: str, now: Fraction) -> str | None:
        """Gives the output that is due at once, if there is one."""
        if signal == "Coin" and self.paid_at is None:
            self.paid_at = now
        elif signal == "GetCoffee" and self.paid_at is not None:
            waited, self.paid_at = now - self.paid_at, None
            return "StrongCoffee" if self.is_strong(waited) else "WeakCoffee"
        return None


def in_virtual_time(machine: Machine) -> None:
    now = Fraction(0)
    due: list[str] = []
    for line in sys.stdin:
        order, argument = line.split(maxsplit=1)
        if order == "input":
            if output := machine.accept(argument.strip(), now):
                due.append(output)
        elif due:
            print("output", due.pop(0), 0, flush=True)
        else:
            now += Fraction(argument)
            print("quiet", flush=True)


def in_real_time(machine: Machine, unit: Fraction) -> None:
    for line in sys.stdin:
        if output := machine.accept(line.strip(), Fraction(time.monotonic()) / unit):
            print(output, flush=True)


def serve(machine: Machine) -> None:
    parser = argparse.ArgumentParser(description="A coffee machine for `tazo conform`.")
    parser.add_argument("--time-unit", type=Fraction, metavar="SECONDS", help="run in real time")
    unit: Fraction | None = parser.parse_args().time_unit
    if unit:
        in_real_time(machine, unit)
    else:
        in_virtual_time(machine)


if __name__ == "__main__":
    serve(Machine())
