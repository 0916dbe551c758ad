"""The one source of randomness."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        """Like `choice`, in a third of the time."""
        return options[int(self.random() * len(options))]

    def some(self, options: Sequence[T], least: int, most: int) -> tuple[T, ...]:
        """Distinct options in random order; fewer than `least` only if there are no more."""
        return tuple(self.sample(options, min(len(options), self.pick(range(least, most + 1)))))
