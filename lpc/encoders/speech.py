"""Speech to timed text, with Whisper. A voice detector goes first, or noise would get words."""

import os
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from lpc.encoders.hub import Pin, load
from lpc.hardware import best_device
from lpc.records import SPEECH_RATE, Line, Sound

# Whisper hears 30 s at a time, and loses track of time in a long pause.
LONGEST_SECONDS, LONGEST_PAUSE_SECONDS = 28, 1.5
TOKENS_A_SECOND = 10
# Whisper's test for text that has got stuck in a loop.
LOOPING_RATIO = 2.4
# Languages that Whisper knows by another code than the standard one.
WHISPER_CODES = {"nb": "no", "fil": "tl", "jv": "jw"}

Span = tuple[int, int]  # in samples


class Transcriber:
    def __init__(self, model: Pin, language: str, threads: int = 1) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to its maker
        from silero_vad import load_silero_vad
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self.device, self.threads = best_device(), threads
        dtype = torch.float16 if self.device.type == "cuda" else torch.float32
        self.detector = load_silero_vad(sequence=True)
        self.processor = load(WhisperProcessor.from_pretrained, model)
        self.model: Any = load(WhisperForConditionalGeneration.from_pretrained, model, dtype=dtype)
        self.model.to(self.device)
        knows_several = getattr(self.model.generation_config, "is_multilingual", False)
        self.task: dict[str, Any] = {
            "language": WHISPER_CODES.get(language, language),
            "task": "transcribe",
        }
        self.task = self.task if knows_several else {}

    @torch.inference_mode()
    def __call__(self, sound: Sound) -> list[Line]:
        samples = np.frombuffer(sound.samples, np.int16).astype(np.float32) / 2**15
        spans = self._utterances(samples)
        torch.set_num_threads(self.threads)
        size = 32 if self.device.type == "cuda" else 4
        return [
            Line(sound.start + start, sound.start + end, text)
            for first in range(0, len(spans), size)
            for start, end, text in self._heard(samples, spans[first : first + size])
        ]

    def _utterances(self, samples: Any) -> list[Span]:
        from silero_vad import get_speech_timestamps_sequence

        voiced = get_speech_timestamps_sequence(
            samples,
            self.detector,
            max_speech_duration_s=LONGEST_SECONDS,
            speech_pad_ms=200,
        )
        spans: list[Span] = []
        for span in voiced:
            is_near = spans and span["start"] - spans[-1][1] <= LONGEST_PAUSE_SECONDS * SPEECH_RATE
            if is_near and span["end"] - spans[-1][0] <= LONGEST_SECONDS * SPEECH_RATE:
                spans[-1] = spans[-1][0], span["end"]
            else:
                spans.append((span["start"], span["end"]))
        return spans

    def _heard(self, samples: Any, spans: list[Span]) -> Iterator[Line]:
        clips = [samples[first:last] for first, last in spans]
        features = self.processor(clips, sampling_rate=SPEECH_RATE, return_tensors="pt")
        written = self.model.generate(
            features.input_features.to(self.device, self.model.dtype),
            return_timestamps=True,
            force_unique_generate_call=True,
            max_new_tokens=16 + TOKENS_A_SECOND * max(map(len, clips)) // SPEECH_RATE,
            **self.task,
        )
        for (first, last), tokens in zip(spans, written.tolist(), strict=True):
            origin, length = first / SPEECH_RATE, (last - first) / SPEECH_RATE
            for start, end, text in self._segments(tokens, length):
                if len(text) <= LOOPING_RATIO * len(zlib.compress(text.encode())):
                    yield Line(origin + start, origin + end, text)

    def _segments(self, tokens: list[int], length: float) -> Iterator[Line]:
        """The text between time tokens. The last may lack its closing one."""
        zero = self.model.generation_config.no_timestamps_token_id + 1
        start, words = 0.0, list[int]()
        for token in [*tokens, zero + 10**4]:
            if token < zero:
                words.append(token)
                continue
            time = max(start, min(length, (token - zero) * 0.02))
            if text := self.processor.tokenizer.decode(words, skip_special_tokens=True).strip():
                yield Line(start, time, text)
            start, words = time, []
