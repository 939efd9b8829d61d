"""`event-lora`: a pretrained causal language model, tuned with LoRA to write an event's line."""

import re
from typing import Any, ClassVar

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from transformers import AutoModelForCausalLM, AutoTokenizer

from lpc.commentary.writer import Spec
from lpc.encoders import hub
from lpc.games.remarks import outcome_of
from lpc.models.events.casters.base import Caster, Ids
from lpc.models.events.casters.sampling import draw, finished
from lpc.models.events.casters.scene import MARKS, UNSUPPORTED, Scene
from lpc.models.events.casters.settings import CasterSettings
from lpc.settings import Values

# People go by stand-in names, so the model learns nobody's real one and gets unseen ones right.
NAMES = ("Adam", "Ben", "Carl", "Boston", "Denver", "Eric", "Frank", "George")
STAND_INS = dict(zip(MARKS.values(), NAMES, strict=True)) | {UNSUPPORTED: "Joe"}
MARK_OF = {name: mark for mark, name in STAND_INS.items()}
STAND_IN = re.compile(rf"\b(?:{'|'.join(MARK_OF)})\b")
MOST_PROMPT_TOKENS = 96


class EventLoraSettings(CasterSettings):
    presets: ClassVar[dict[str, Values]] = {
        "small": {"max_steps": 100},
        "tiny": {"max_steps": 2, "batch_size": 4, "most_tokens": 16},
    }
    space: ClassVar[Values] = {
        "learning_rate": {"low": 2e-4, "high": 3e-3, "log": True},
        "rank": [8, 16, 64],
        "dropout": [0, 0.1],
    }
    changes_loss: ClassVar[set[str]] = {"base", "most_tokens"}

    base: str = "HuggingFaceTB/SmolLM2-135M"
    """A transformers causal language model, by hub id or folder."""
    rank: PositiveInt = 16
    """Of the adapter on each linear layer."""
    dropout: float = Field(0, ge=0, lt=1)
    epochs: int = Field(3, ge=1)
    patience: int = Field(1, ge=0)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(1e-3, gt=0)


class EventLora(Caster):
    """The network's token ids are one less than lpc's, in which 0 is padding."""

    Settings = EventLoraSettings
    temperature = 0.9
    lines_at_once = 128

    def __init__(self, settings: EventLoraSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.tokenizer = hub.load(AutoTokenizer.from_pretrained, spec["base"])
        self.end = self.tokenizer.eos_token_id + 1
        base = hub.load(AutoModelForCausalLM.from_pretrained, spec["base"], dtype=torch.float32)
        adapter = LoraConfig(
            r=settings.rank,
            lora_alpha=2 * settings.rank,
            lora_dropout=settings.dropout,
            target_modules="all-linear",
        )
        self.network: Any = inject_adapter_in_model(adapter, base)

    @classmethod
    def pretrained(cls, spec: Spec) -> list[hub.Pin]:
        return [spec["base"]]

    @classmethod
    def language_spec(cls, settings: Any, templates: list[str]) -> Spec:
        base = hub.pin(hub.canonical_name(settings.base))
        return {"base": base, "vocabulary": len(hub.load(AutoTokenizer.from_pretrained, base)) + 1}

    def weights(self) -> dict[str, Tensor]:
        """Without the pretrained model's, which are fetched by their revision."""
        weights = super().weights().items()
        return {k: t for k, t in weights if "lora_" in k or not k.startswith("network.")}

    def _ids(self, text: str) -> Ids:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return np.array(self.tokenizer.encode(text, **options), np.int64) + 1

    def prompt(self, scene: Scene, is_supported: bool) -> Ids:
        details = scene.details(scene.event)
        outcome = details.pop("outcome")
        # A value too rare to be a feature, such as a score, would only lengthen the prompt.
        known = [f"{k} {v}" for k, v in details.items() if f"{k}={v}" in self.feature_ids]
        roles = [f"{role} {STAND_INS[MARKS[role]]}" for role in scene.roles.values()]
        parts = [
            *(outcome_of(scene.match, event) for event in scene.earlier[-1:]),
            *roles,
            *(detail for detail in known if detail != f"type {outcome}"),
            outcome if is_supported else f"{outcome} and more",
        ]
        return self._ids(", ".join(parts) + ":")[-MOST_PROMPT_TOKENS:]

    def encode(self, template: str) -> Ids:
        text = STAND_IN.sub(UNSUPPORTED, template).translate(str.maketrans(STAND_INS))
        return np.append(self._ids(f" {text}"), self.end)

    def decode(self, tokens: list[int]) -> str:
        text = self.tokenizer.decode([token - 1 for token in tokens], skip_special_tokens=True)
        return STAND_IN.sub(lambda name: MARK_OF[name[0]], str(text))

    def _hidden(self, tokens: Tensor, mask: Tensor, **options: Any) -> Any:
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        inputs = {"input_ids": (tokens - 1).clamp(min=0), "position_ids": positions}
        return self.network.base_model(**inputs, attention_mask=mask, **options)

    def language_loss(self, prompts: Tensor, lines: Tensor) -> Tensor:
        tokens, total = torch.cat([_right_aligned(prompts), lines], 1), torch.zeros(())
        # Short lines and long ones go apart, since padding costs as much as words.
        for rows in (lines > 0).sum(1).argsort().chunk(2):
            some = tokens[rows][:, (tokens[rows] > 0).any(0)]
            targets = lines[rows][:, (lines[rows] > 0).any(0)]
            hidden = self._hidden(some, some > 0, use_cache=False).last_hidden_state
            before = hidden[:, some.shape[1] - targets.shape[1] - 1 : -1][targets > 0]
            logits = self.network.get_output_embeddings()(before).float()
            total = total + cross_entropy(logits, targets[targets > 0] - 1, reduction="sum")
        return total

    def sample(self, prompts: Tensor, chances: Tensor, temperature: float) -> list[list[int]]:
        lines = torch.zeros_like(chances, dtype=torch.long)
        unfinished = torch.arange(len(lines), device=self.device)
        tokens, cache = _right_aligned(prompts), None
        mask = tokens > 0
        for step in range(lines.shape[1]):
            output = self._hidden(tokens, mask, cache=cache, use_cache=True)
            logits = self.network.get_output_embeddings()(output.last_hidden_state[:, -1])
            logits = logits[:, : self.spec["vocabulary"] - 1]
            drawn = draw(logits, chances[unfinished, step], temperature) + 1
            lines[unfinished, step], cache = drawn, output.cache
            if not len(kept := (drawn != self.end).nonzero()[:, 0]):
                break
            if len(kept) < len(unfinished):
                cache.batch_select_indices(kept)
            unfinished, tokens = unfinished[kept], drawn[kept, None]
            mask = pad(mask[kept], (0, 1), value=True)
        return finished(lines, self.end)


def _right_aligned(rows: Tensor) -> Tensor:
    return rows.gather(1, (rows > 0).argsort(dim=1, stable=True))
