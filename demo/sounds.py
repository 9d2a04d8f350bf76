"""Composes chimes for the sample podcasts. The same name always makes the same tune."""

import random
import wave
from io import BytesIO

import numpy as np

SAMPLES_PER_SECOND = 16_000
SECONDS = 8
NOTES = 14
PEAK_AMPLITUDE = 12_000  # of the 32,767 that a 16-bit sample can hold
SCALE = (523, 587, 659, 784, 880)  # hertz


def chimes(name: str) -> bytes:
    """Returns the bytes of a WAV file."""
    rng = random.Random(name)
    times = np.arange(SAMPLES_PER_SECOND * SECONDS) / SAMPLES_PER_SECOND
    sound = np.zeros_like(times)
    for _ in range(NOTES):
        since = np.maximum(times - rng.uniform(0, SECONDS - 2), 0)
        sound += np.sin(since * rng.choice(SCALE) * 2 * np.pi) * np.exp(-3 * since)
    file = BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SAMPLES_PER_SECOND, 0, "NONE", ""))
        writer.writeframes((sound / np.abs(sound).max() * PEAK_AMPLITUDE).astype("<i2").tobytes())
    return file.getvalue()
