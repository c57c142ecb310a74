#!/usr/bin/env python3
"""The coffee machine of machine.py, with `>=` for `>`. It is wrong at exactly 40."""

from fractions import Fraction

from machine import Machine, serve


class FaultyMachine(Machine):
    def is_strong(self, waited: Fraction) -> bool:
        return waited >= 40


if __name__ == "__main__":
    serve(FaultyMachine())
