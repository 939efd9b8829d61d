"""A causal language model from transformers, run in this process."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lpc.encoders import hub
from lpc.hardware import best_device, half_precision

PROMPTS_AT_ONCE = 8


class LocalModel:
    def __init__(self, name: str) -> None:
        pinned, self.device = hub.pin(hub.canonical_name(name)), best_device()
        self.tokenizer = hub.load(AutoTokenizer.from_pretrained, pinned, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        dtype = half_precision(self.device) or torch.float32
        self.network: Any = hub.load(AutoModelForCausalLM.from_pretrained, pinned, dtype=dtype)
        self.network.to(self.device)

    @torch.inference_mode()
    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[str | None]:
        """The likeliest option, by its first token, so that there is always an answer."""
        tokens = [self.tokenizer.encode(option, add_special_tokens=False)[0] for option in options]
        chosen: list[str | None] = []
        for some in batched(map(self._asked, prompts), PROMPTS_AT_ONCE, strict=False):
            inputs = self.tokenizer(
                some, padding=True, add_special_tokens=False, return_tensors="pt"
            ).to(self.device)
            positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
            logits = self.network(**inputs, position_ids=positions, logits_to_keep=1).logits
            chosen += [options[best] for best in logits[:, -1, tokens].argmax(1).tolist()]
        return chosen

    def _asked(self, prompt: str) -> str:
        if not self.tokenizer.chat_template:
            return f"{prompt}\n"
        for special in self.tokenizer.all_special_tokens:  # in a subtitle, one is only text
            prompt = prompt.replace(special, " ".join(special))
        return str(
            self.tokenizer.apply_chat_template(
                [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True
            )
        )
