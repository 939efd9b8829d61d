"""A transformers model that runs in this process: a causal language model, or one that sees."""

import io
import re
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import batched, zip_longest
from typing import Any

import torch
from PIL import Image

from lpc.commentary.answers import Answers
from lpc.encoders import hub
from lpc.encoders.pixels import probe_frames
from lpc.encoders.precision import fastest, offered_precision
from lpc.errors import SourceError, loading
from lpc.hardware import best_device, half_precision
from lpc.models.language.adapter import Adapter
from lpc.models.language.base import Answer, LanguageModel, Prompt
from lpc.models.language.cores import FreeCores
from lpc.models.language.decoding import Prefix, Vocabulary, complete
from lpc.models.language.packing import pack_decoder
from lpc.models.language.vision import encode_pictures, has_separate_tower
from lpc.records import Usage, digest
from lpc.sources.images import to_jpeg

PROMPTS_AT_ONCE = 8
# Of the bundled frames. A few are enough, since each is a thousand tokens.
CALIBRATION, CHECK, PROBE_SIDE = slice(4, None, 7), slice(2), 224
# About 1.5 billion parameters. Smaller models copy a prompt's words in place of following them.
LEAST_INSTRUCTED_BYTES = 3 * 10**9


class LocalModel(LanguageModel):
    """Its weights are fetched and loaded when it is first asked something."""

    def __init__(self, pin: hub.Pin, adapter: Adapter | None = None) -> None:
        self.pin, self.name, self.adapter = pin, pin["name"], adapter
        self.identity = digest(pin["revision"], adapter and adapter.identity)
        self._last: tuple[object, Prefix] | None = None
        self.free_cores = FreeCores()

    @cached_property
    def follows_instructions(self) -> bool:
        return hub.weight_bytes(self.pin) >= LEAST_INSTRUCTED_BYTES

    @cached_property
    def sees(self) -> bool:
        return "vision_config" in hub.model_json(self.pin, "config.json")

    @cached_property
    def processor(self) -> Any:
        from transformers import AutoProcessor, AutoTokenizer

        processor = hub.load(
            (AutoProcessor if self.sees else AutoTokenizer).from_pretrained, self.pin
        )
        if self.sees:  # tiles of a small frame hold nothing new, and each costs as much as it
            processor.image_processor.do_image_splitting = False
        tokenizer = getattr(processor, "tokenizer", processor)
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return processor

    @property
    def tokenizer(self) -> Any:
        return getattr(self.processor, "tokenizer", self.processor)

    def load_network(self) -> Any:
        """As it was pretrained, but for the precision of its vision tower."""
        if not (self.sees and offered_precision(best_device()) == "int8"):
            return self._pretrained()
        calibrate, check = (partial(self._look_at_probes, p) for p in (CALIBRATION, CHECK))
        return fastest(self._pretrained, self.pin, "vision", calibrate=calibrate, check=check)[1]

    def _pretrained(self) -> Any:
        from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

        kind = AutoModelForImageTextToText if self.sees else AutoModelForCausalLM
        dtype = half_precision(best_device()) or torch.float32
        return hub.load(kind.from_pretrained, self.pin, dtype=dtype).to(best_device())

    def _look_at_probes(self, which: slice, network: Any) -> torch.Tensor:
        """A vector for each of some bundled frames."""
        if not has_separate_tower(network):  # then no layer is seen to run, and none is quantised
            return torch.empty(0)
        jpegs = (to_jpeg(Image.fromarray(frame)) for frame in probe_frames(PROBE_SIDE)[which])
        inputs = self.inputs([Prompt("", 1, pictures=(jpeg,)) for jpeg in jpegs])
        tokens = encode_pictures(network, inputs).pooler_output
        return torch.stack([of_picture.flatten() for of_picture in tokens])

    @cached_property
    def network(self) -> Any:
        with loading(self.name):
            network = self.load_network()
            network = self.adapter.merged_into(network) if self.adapter else network
            pack_decoder(network)
            return network

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokenizer, self.network.generation_config.eos_token_id)

    def require_sight(self) -> None:
        if not self.sees:
            raise SourceError(f"{self.name} takes no pictures; give an image-text-to-text --writer")

    def answer(self, prompt: Prompt) -> Answer:
        _ = self.network  # first, so that its loading is the first sample of the machine
        with self.free_cores.only(), torch.inference_mode():
            return self._answer(prompt)

    def _answer(self, prompt: Prompt) -> Answer:
        # A line is often asked for in two steps, and the second has the same picture and words.
        read, tokens_read = (prompt.instructions, prompt.material, prompt.pictures), 0
        if self._last is None or self._last[0] != read:
            inputs = self.inputs([prompt])
            self._last = read, Prefix.of(self.network, inputs)
            tokens_read = self._last[1].length
        # Whether an answer starts with a space is the chat template's choice.
        gap = " " * (not self.chat(prompt)[-1].isspace())
        openers = [self.vocabulary.encode(opener and gap + opener) for opener in prompt.openers]
        rows = complete(self.network, self._last[1], openers, prompt, self.vocabulary)
        texts = [self.tokenizer.decode(row, skip_special_tokens=True).strip() for row in rows]
        return Answer(texts, Usage(1, 0, tokens_read, sum(map(len, rows))))

    @torch.inference_mode()
    def choose(
        self, prompts: Sequence[str], options: Sequence[str], answers: Answers | None = None
    ) -> list[str | None]:
        """The likeliest option, by its first token, so that there is always an answer."""
        tokens = [self.vocabulary.encode(option)[0] for option in options]
        chosen: list[str | None] = []
        for some in batched(prompts, PROMPTS_AT_ONCE, strict=False):
            inputs = self.inputs([Prompt(text, 1) for text in some]).to(self.network.device)
            positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
            logits = self.network(**inputs, position_ids=positions, logits_to_keep=1).logits
            chosen += [options[best] for best in logits[:, -1, tokens].argmax(1).tolist()]
        return chosen

    def inputs(self, prompts: Sequence[Prompt], replies: Sequence[str] = ()) -> Any:
        """A batch for the network, padded on the left. With `replies`, each is answered."""
        texts = [self.chat(*turns) for turns in zip_longest(prompts, replies)]
        pictures = [[Image.open(io.BytesIO(jpeg)) for jpeg in p.pictures] for p in prompts]
        if any(pictures):
            self.require_sight()
        return self.processor(
            text=texts,
            **({"images": pictures} if any(pictures) else {}),
            padding=True,
            add_special_tokens=False,
            return_tensors="pt",
        )

    def chat(self, prompt: Prompt, reply: str | None = None) -> str:
        """The instructions go into the user's turn, since many templates have no other."""
        text = self._inert("\n\n".join(filter(None, (prompt.instructions, prompt.material))))
        if not self.processor.chat_template:
            return f"{text}\n{reply or ''}"

        def turn(role: str, words: str, pictures: int = 0) -> dict[str, Any]:
            parts = [*[{"type": "image"}] * pictures, {"type": "text", "text": words}]
            return {"role": role, "content": parts if self.sees else words}

        turns = [turn("user", text, len(prompt.pictures))]
        turns += [] if reply is None else [turn("assistant", self._inert(reply))]
        options = {"tokenize": False, "add_generation_prompt": reply is None}
        return str(self.processor.apply_chat_template(turns, **options))

    @cached_property
    def _marks(self) -> re.Pattern[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        marks = {*self.tokenizer.all_special_tokens, *(t.content for t in added if t.special)}
        return re.compile("|".join(map(re.escape, sorted(marks))))

    def _inert(self, text: str) -> str:
        """In a subtitle, one of the model's special tokens is only text."""
        return self._marks.sub(lambda mark: " ".join(mark[0]), text)
