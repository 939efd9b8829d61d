"""`frame-writer`: a vision-language model words a new line, where `frame-matcher` would say one."""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import torch
from PIL import Image
from pydantic import PositiveInt

from lpc.commentary.moments import FrameMoment
from lpc.commentary.writer import Candidate, Context, Spec
from lpc.encoders import hub
from lpc.encoders.hub import Pin
from lpc.hardware import half_precision
from lpc.language.sayable import word_count
from lpc.models.frames.choosing import SceneMemory
from lpc.models.frames.matcher import FrameMatcher, MatcherSettings
from lpc.records import SourceRow
from lpc.settings import Values
from lpc.storage.dataset import Dataset

MATCHED_LINES = 3
LEAST_WORDS, MOST_TOKENS = 3, 32
PROMPT = (
    "This is a screenshot of {game}.{said} In moments like this, players have said: {lines} "
    "Say what is on the screen now, in one short sentence, as the player would."
)
# Models like to open with the picture, which a player would never mention.
_PREAMBLE = re.compile(
    r"^(?:(?:in )?(?:this|the) (?:image|screenshot|picture|screen|scene)"
    r"(?: (?:shows|depicts|is of))?"
    r"|(?:this is )?a (?:screenshot|picture) of),?\s+",
    re.I,
)


class FrameWriterSettings(MatcherSettings):
    presets: ClassVar[dict[str, Values]] = {
        "tiny": MatcherSettings.presets["tiny"]
        | {"writer": "HuggingFaceTB/SmolVLM-256M-Instruct", "scored_frames": 2}
    }

    writer: str = "HuggingFaceTB/SmolVLM-Instruct"
    """A transformers image-text-to-text model, by hub id or folder."""
    scored_frames: PositiveInt = 200
    """The most frames to write for in an evaluation."""


class FrameWriter(FrameMatcher):
    Settings = FrameWriterSettings

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        writer = hub.pin(hub.canonical_name(settings.writer))
        return super().make_spec(settings, dataset, train) | {"writer": writer}

    @classmethod
    def pretrained(cls, spec: Spec) -> list[Pin]:
        return [*super().pretrained(spec), spec["writer"]]

    @cached_property
    def language_model(self) -> tuple[Any, Any]:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        processor = hub.load(AutoProcessor.from_pretrained, self.spec["writer"])
        # Tiles of a small frame hold nothing new, and each costs as much as the whole.
        processor.image_processor.do_image_splitting = False
        dtype = half_precision(self.device) or torch.float32
        model = hub.load(
            AutoModelForImageTextToText.from_pretrained, self.spec["writer"], dtype=dtype
        )
        return processor, model.to(self.device)

    @torch.inference_mode()
    def describe(self, jpeg: bytes, matched: list[str], said: str | None, game: str) -> str:
        """Empty if the model writes no whole sentence, or only echoes the prompt."""
        processor, model = self.language_model
        prompt = PROMPT.format(
            game=game or "a video game",
            said=f" The player has just said: {_quoted(said)}" if said else "",
            lines=" ".join(map(_quoted, matched)),
        )
        content = [
            {"type": "image", "image": Image.open(io.BytesIO(jpeg))},
            {"type": "text", "text": prompt},
        ]
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self.device, model.dtype)
        written = model.generate(**inputs, max_new_tokens=MOST_TOKENS, do_sample=False)
        tokens = written[0, inputs["input_ids"].shape[1] :]
        text = " ".join(processor.decode(tokens, skip_special_tokens=True).split())
        sentence, *rest = re.split(r"(?<=[.!?])\"?(?: |$)", text)
        sentence = (
            _PREAMBLE.sub("", sentence.strip('"')) if rest or len(tokens) < MOST_TOKENS else ""
        )
        is_usable = (
            word_count(sentence) >= LEAST_WORDS and "players have said" not in sentence.lower()
        )
        return sentence[:1].upper() + sentence[1:] if is_usable else ""

    def write(self, moments: list[FrameMoment], context: Context) -> list[Iterator[Candidate]]:
        def reworded(moment: FrameMoment, fitting: Iterator[Candidate]) -> Iterator[Candidate]:
            if matched := list(islice(fitting, MATCHED_LINES)):
                lines = [candidate.text for candidate in matched]
                last = context.said[-1].text if context.said else None
                game = context.keep(SceneMemory).game or ""
                if text := self.describe(moment.frames[0].image, lines, last, game):
                    examples = ({"line": line} for line in lines)
                    yield Candidate(text, [*(matched[0].evidence or []), *examples])
                yield from matched  # in case the new line is a repeat, or too long

        return list(map(reworded, moments, super().write(moments, context), strict=True))


def _quoted(text: str) -> str:
    """Without angle brackets, so that a subtitle cannot pass for one of the model's marks."""
    return '"' + re.sub(r'[<>"]', " ", text) + '"'
