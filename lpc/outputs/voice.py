"""Speaks commentary with Piper voices, over the game's sound or alone."""

import math
import os
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample

from lpc import extras
from lpc.errors import SetupError, UsageError
from lpc.files.location import Location
from lpc.language.speech import foreign_words, in_english, pronounced
from lpc.language.tags import code_of
from lpc.outputs.remux import RATE, Stereo, rewrite, write_audio
from lpc.progress import note
from lpc.records import ANALYST, Chapter, Comment
from lpc.settings import VoiceSettings
from lpc.storage.receipts import Subject, writing_with_receipt

VOICES = "rhasspy/piper-voices"
LOUDNESS = 0.7
# The game's level under speech, and how long it takes to get there and back.
DUCKED, RAMP_SECONDS = 0.25, 0.25
TRIES = 3
RESAMPLED, RUSHED, GARBLED = 1.03, 1.2, 1.5  # times a line's natural speed
SHORTEST_SECONDS = 0.3
TAIL_SECONDS = 2  # after the last line, where there is no video

Samples = NDArray[np.float32]


class Voice:
    def __init__(self, name: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to its maker
        extras.require("piper_tts")
        import onnxruntime
        from langcodes import Language
        from piper_tts import PiperVoice

        onnxruntime.set_seed(0)  # Piper adds noise, and a rerun should sound the same
        with ExitStack() as stack:
            model, settings = (stack.enter_context(file.as_local()) for file in voice_files(name))
            self.piper = PiperVoice.load(model, settings)
        self.language = code_of(self.piper.config.espeak_voice)
        self.reads_latin = bool(self.language) and (
            Language.get(self.language or "").maximize().script == "Latn"
        )

    def spoken_form(self, text: str) -> str:
        for word in foreign_words(text) if self.reads_latin else ():
            text = text.replace(word, "")
        # Piper takes what is in double brackets for phonemes.
        return re.sub(r"[\[\]]", " ", in_english(text) if self.language == "en" else text)

    def say(self, text: str, seconds: float, room: float | None = None) -> Samples:
        """At RATE. A line that would last over `seconds` is spoken faster.

        Given `room`, a line that would be rushed takes up to that long, and is never garbled.
        """
        from piper_tts import SynthesisConfig

        rate, pace, text = self.piper.config.sample_rate, 1.0, self.spoken_form(text)
        for attempt in range(TRIES):
            sentences = self.piper.synthesize(text, SynthesisConfig(length_scale=pace))
            spoken = np.concatenate(
                [np.zeros(1), *(sentence.audio_float_array for sentence in sentences)]
            )
            if not attempt and room is not None and len(spoken) > RUSHED * seconds * rate:
                seconds = max(seconds, min(room, len(spoken) / rate), len(spoken) / rate / GARBLED)
            # Playing a line this much faster raises its pitch too little to hear.
            if len(spoken) <= RESAMPLED * seconds * rate:
                break
            pace *= (seconds * rate / len(spoken)) ** 1.5  # pauses shrink less than sounds do
        length = max(1, min(len(spoken) * RATE // rate, int(seconds * RATE)))
        return np.asarray(LOUDNESS * resample(spoken, length), np.float32)


class Speakers:
    """The casters' voices, each loaded when it is first needed."""

    def __init__(self, settings: VoiceSettings) -> None:
        self.settings, self.voice_named = settings, cache(Voice)

    def voice_of(self, speaker: str | None) -> Voice:
        is_analyst, settings = speaker == ANALYST, self.settings
        return self.voice_named(
            settings.analyst_voice_model if is_analyst else settings.voice_model
        )

    def voice_over(
        self,
        comments: Sequence[Comment],
        sounds: Mapping[str, str],
        stand_ins: Mapping[str, str] | None = None,
        may_overrun: bool = False,
    ) -> VoiceOver:
        """`sounds` are the user's pronunciations. `stand_ins` replace names in other scripts."""
        if self.voice_of(None).reads_latin:
            sounds = {**(stand_ins or {}), **sounds}
            said = (pronounced(comment.text, sounds) for comment in comments)
            if unread := list(dict.fromkeys(w for text in said for w in foreign_words(text))):
                note(
                    f"the voice cannot read {', '.join(unread[:5])}"
                    f"{' and more' * (len(unread) > 5)}, "
                    "and leaves that out; give a pronunciation in --names, or another --voice-model"
                )
        return VoiceOver(self, comments, sounds, may_overrun)


def require_voices(settings: VoiceSettings, has_analyst: bool) -> None:
    extras.require("piper_tts")
    for name in (settings.voice_model, *[settings.analyst_voice_model] * has_analyst):
        voice_files(name)


def write_voiced(
    video: Location | None,
    file: Location,
    speech: VoiceOver,
    chapters: Sequence[Chapter],
    subject: Subject,
) -> None:
    with writing_with_receipt(file, subject) as draft:
        if video:
            lines = speech.comments
            rewrite(video, draft, file.suffix, mixer=speech, subtitles=lines, chapters=chapters)
        else:
            write_audio(draft, file.suffix, speech, chapters)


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

    def __init__(
        self,
        speakers: Speakers,
        comments: Sequence[Comment],
        sounds: Mapping[str, str],
        may_overrun: bool,
    ) -> None:
        self.speakers, self.comments, self.sounds = speakers, comments, sounds
        self.upcoming, self.may_overrun = deque(comments), may_overrun
        self.end = (comments[-1].end if comments else 0.0) + TAIL_SECONDS
        self.current: list[tuple[int, Samples]] = []
        self.limit, self.free_at = math.inf, 0.0
        self.overruns: list[float] = []
        self.on_line: Callable[[Comment], None] = lambda _: None

    def _next_line(self) -> tuple[int, Samples]:
        self.on_line(line := self.upcoming.popleft())
        start = max(line.start, self.free_at)
        limit = self.upcoming[0].start if self.upcoming else self.limit
        voice, text = self.speakers.voice_of(line.speaker), pronounced(line.text, self.sounds)
        seconds = max(line.end - start, SHORTEST_SECONDS)
        spoken = voice.say(text, seconds, limit - start if self.may_overrun else None)
        self.free_at = start + len(spoken) / RATE
        self.end = max(self.end, self.free_at + TAIL_SECONDS)
        self.overruns += [line.start] * (self.free_at > limit + SHORTEST_SECONDS)
        return round(start * RATE), spoken

    def __call__(self, sound: Stereo, first: int) -> Stereo:
        places, ramp = np.arange(first, first + sound.shape[1]), RAMP_SECONDS * RATE
        while self.upcoming and self.upcoming[0].start * RATE - ramp <= places[-1]:
            self.current.append(self._next_line())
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
