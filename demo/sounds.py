"""Chimes, each tune of which follows from its name."""

import random
import wave
from io import BytesIO

import numpy as np

RATE, SECONDS, NOTES = 16_000, 8, 14
SCALE = (523, 587, 659, 784, 880)  # hertz


def chimes(name: str) -> bytes:
    """A WAV file."""
    chance, times = random.Random(name), np.arange(RATE * SECONDS) / RATE
    sound = np.zeros_like(times)
    for _ in range(NOTES):
        since = np.maximum(times - chance.uniform(0, SECONDS - 2), 0)
        sound += np.sin(since * chance.choice(SCALE) * 2 * np.pi) * np.exp(-3 * since)
    with wave.open(file := BytesIO(), "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((sound / np.abs(sound).max() * 12_000).astype("<i2").tobytes())
    return file.getvalue()
