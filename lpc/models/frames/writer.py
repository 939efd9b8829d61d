"""`frame-writer`: a vision-language model words a new line, where `frame-matcher` would say one."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, ClassVar

import numpy as np
import torch
from PIL import Image
from pydantic import PositiveInt

from lpc.analysis.pacing import Offer
from lpc.analysis.sayable import word_count
from lpc.encoders import hub
from lpc.encoders.embedder import Embedder
from lpc.hardware import half_precision
from lpc.models.base import Spec
from lpc.models.frames import scoring
from lpc.models.frames.bank import Bank
from lpc.models.frames.matcher import FrameMatcher, MatcherSettings
from lpc.models.frames.speaking import Wording
from lpc.progress import Update
from lpc.records import Comment, Evaluation, SourceRow
from lpc.settings import Values
from lpc.storage.dataset import Dataset

MATCHED_LINES = 3
LEAST_WORDS, MOST_TOKENS = 3, 32
BASELINE_LINES = 500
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


class WriterSettings(MatcherSettings):
    presets: ClassVar[dict[str, Values]] = {
        "tiny": MatcherSettings.presets["tiny"]
        | {"writer": "HuggingFaceTB/SmolVLM-256M-Instruct", "scored_frames": 2}
    }

    writer: str = "HuggingFaceTB/SmolVLM-Instruct"
    """A transformers image-text-to-text model, by hub id or folder."""
    scored_frames: PositiveInt = 200
    """The most frames to write for in an evaluation."""


class FrameWriter(FrameMatcher):
    Settings = WriterSettings

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        writer = hub.pin(hub.canonical_name(settings.writer))
        return super().make_spec(settings, dataset, train) | {"writer": writer}

    @cached_property
    def writer(self) -> tuple[Any, Any]:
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
    def write(self, jpeg: bytes, matched: list[str], said: str | None, game: str) -> str:
        """Empty if the model writes no whole sentence, or only echoes the prompt."""
        processor, model = self.writer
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

    def wording(self, jpeg_at: Callable[[int], bytes], game: str) -> Wording:
        def reword(
            place: int, fitting: Iterator[Offer], said: Sequence[Comment]
        ) -> Iterator[Offer]:
            if matched := list(islice(fitting, MATCHED_LINES)):
                lines = [text for text, _ in matched]
                if text := self.write(jpeg_at(place), lines, said[-1].text if said else None, game):
                    yield text, [*matched[0][1], *({"line": line} for line in lines)]
                yield from matched  # if its own is a repeat, or too long

        return reword

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        """What it writes is embedded as a sentence and ranked, beside the best matched line."""
        embed = Embedder(dataset.encoders, "auto", torch.get_num_threads()).text_encoder
        total = sum(source.pairs for source in sources)
        step = -(-total // self.settings.scored_frames)
        passed = accumulate((source.pairs for source in sources), initial=0)
        places = [range(-n % step, s.pairs, step) for s, n in zip(sources, passed, strict=False)]

        def guesses(source: SourceRow, chosen: range) -> Iterator[scoring.Guessed]:
            view, game, said = self.stored_view(dataset, source), source.game or "", None
            for own in self.pairs(dataset, source, chosen, "embedding"):
                best = view.bank.best(
                    view.queries[np.searchsorted(view.times, own.times)], MATCHED_LINES
                )
                matched = [[view.bank.texts[line] for line in lines] for lines in best]
                written = []
                for jpeg, lines in zip(own.jpegs, matched, strict=True):
                    written.append(said := self.write(jpeg, lines, said, game) or lines[0])
                nearest = embed([lines[0] for lines in matched])
                yield (
                    own._replace(written=written),
                    {"model": embed(written), "matched_line": nearest},
                )

        texts = self.bank.texts[:: len(self.bank.texts) // BASELINE_LINES + 1]
        return scoring.evaluate(
            (
                own
                for pair in zip(sources, places, strict=True)
                if pair[1]
                for own in guesses(*pair)
            ),
            sum(map(len, places)),
            Bank.of([("", texts, embed(texts))]),
            Bank.spoken(dataset, sources, "embedding", scoring.MAX_POOL),
            update,
        )


def _quoted(text: str) -> str:
    """Without angle brackets, so that a subtitle cannot pass for one of the model's own marks."""
    return '"' + re.sub(r'[<>"]', " ", text) + '"'
