"""Speaks commentary with a Piper voice, over the game's sound."""

import os
import re
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample

from lpc import extras
from lpc.errors import SetupError, UsageError
from lpc.files.location import Location
from lpc.outputs.remux import RATE, Stereo
from lpc.records import Comment

VOICES = "rhasspy/piper-voices"
LOUDNESS = 0.7
# The game's level under speech, and how long it takes to get there and back.
DUCKED, RAMP_SECONDS = 0.25, 0.25
TRIES = 3

Samples = NDArray[np.float32]


class Voice:
    def __init__(self, name: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to its maker
        extras.require("piper_tts")
        import onnxruntime
        from piper_tts import PiperVoice

        onnxruntime.set_seed(0)  # Piper adds noise, and a rerun should sound the same
        with ExitStack() as stack:
            model, settings = (stack.enter_context(file.as_local()) for file in voice_files(name))
            self.piper = PiperVoice.load(model, settings)

    def say(self, text: str, seconds: float) -> Samples:
        """At RATE, and no longer than `seconds`: a line that would be is spoken faster."""
        from piper_tts import SynthesisConfig

        rate, pace = self.piper.config.sample_rate, 1.0
        # Piper takes what is in double brackets for phonemes.
        text = re.sub(r"[\[\]]", " ", text)
        for _ in range(TRIES):
            sentences = self.piper.synthesize(text, SynthesisConfig(length_scale=pace))
            spoken = np.concatenate(
                [np.zeros(1), *(sentence.audio_float_array for sentence in sentences)]
            )
            if len(spoken) <= seconds * rate:
                break
            pace *= (seconds * rate / len(spoken)) ** 1.5  # pauses shrink less than sounds do
        length = min(len(spoken) * RATE // rate, int(seconds * RATE))
        return np.asarray(LOUDNESS * resample(spoken, length), np.float32)


def voice_files(name: str) -> list[Location]:
    """The model and its settings, given a voice's name or the model's path."""
    from huggingface_hub import hf_hub_download

    if name.endswith(".onnx"):
        files = [Location.of(name), Location.of(f"{name}.json")]
        if missing := [file for file in files if not file.exists()]:
            raise UsageError(f"{missing[0]} does not exist")
        return files
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise UsageError(f"{name!r} is neither a voice such as en_GB-cori-high nor an .onnx file")
    path = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx"
    try:
        return [Location.of(hf_hub_download(VOICES, path + ending)) for ending in ("", ".json")]
    except Exception as error:  # the hub's client has no one base class for its errors
        raise SetupError(
            f"cannot get the voice {name!r} from {VOICES} ({type(error).__name__}); check its "
            "name and your connection, or download it and give its .onnx file"
        ) from error


class VoiceOver:
    """Mixes the lines into a sound that comes in order. Each is spoken when it is reached."""

    def __init__(self, voice: Voice, comments: Sequence[Comment]) -> None:
        self.voice, self.upcoming = voice, deque(comments)
        self.end = comments[-1].end if comments else 0.0
        self.current: list[tuple[int, Samples]] = []

    def __call__(self, sound: Stereo, first: int) -> Stereo:
        places, ramp = np.arange(first, first + sound.shape[1]), RAMP_SECONDS * RATE
        while self.upcoming and self.upcoming[0].start * RATE - ramp <= places[-1]:
            line = self.upcoming.popleft()
            self.current.append(
                (round(line.start * RATE), self.voice.say(line.text, line.end - line.start))
            )
        self.current = [
            (at, samples) for at, samples in self.current if at + len(samples) + ramp > first
        ]
        gain, speech = np.ones(len(places)), np.zeros(len(places))
        for start, spoken in self.current:
            stop = start + len(spoken)
            corners = [start - ramp, start, stop, stop + ramp]
            gain = np.minimum(gain, np.interp(places, corners, [1, DUCKED, DUCKED, 1]))
            within = (start <= places) & (places < stop)
            speech[within] += spoken[places[within] - start]
        return np.asarray((sound * gain + speech).clip(-1, 1), np.float32)
