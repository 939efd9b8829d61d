"""Writes several answers to one prompt side by side. The prompt and its pictures are read once."""

import copy
import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lpc.models.language.base import Prompt

# A token that is less likely than this share of the likeliest is never drawn (min-p sampling).
LEAST_SHARE = 0.08
# Below this mean log-likelihood a token, a model is guessing.
LEAST_SURE = -0.6


class Vocabulary:
    """A tokenizer's tokens, by what they spell."""

    def __init__(self, tokenizer: Any, ends: int | list[int] | None) -> None:
        self.tokenizer = tokenizer
        self.ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._matching: dict[str, list[int]] = {}

    @cached_property
    def spellings(self) -> list[str]:
        return list(self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))]))

    def matching(self, pattern: str) -> list[int]:
        if pattern not in self._matching:
            fits = re.compile(pattern, re.I | re.S).fullmatch
            self._matching[pattern] = [n for n, text in enumerate(self.spellings) if fits(text)]
        return self._matching[pattern]

    def encode(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return list(self.tokenizer.encode(text, **options))


class Prefix(NamedTuple):
    """A network's state after a prompt."""

    cache: Any
    logits: Tensor
    length: int

    @classmethod
    def of(cls, network: Any, inputs: Any) -> Prefix:
        inputs = inputs.to(network.device)
        if "pixel_values" in inputs:
            inputs["pixel_values"] = inputs["pixel_values"].to(network.dtype)
        output = network(**inputs, use_cache=True, logits_to_keep=1)
        return cls(output.cache, output.logits[:, -1], inputs["input_ids"].shape[1])


def complete(
    network: Any,
    prefix: Prefix,
    openers: Sequence[list[int]],
    prompt: Prompt,
    vocabulary: Vocabulary,
) -> list[list[int]]:
    """Each opener's tokens, with those that follow it.

    Every row grows by one token a step, its opener's or a new one, so no row is ever padded.
    """
    stops = vocabulary.ends | set(
        vocabulary.matching(r".*[.!?\n].*") if prompt.is_one_sentence else ()
    )
    unsaid = vocabulary.matching(rf" ?(?:{prompt.unsaid})") if prompt.unsaid else []
    random = torch.Generator().manual_seed(int(prompt.key[:15], 16))
    cache, logits, device = copy.deepcopy(prefix.cache), prefix.logits, prefix.logits.device
    # What all the openers start with is read in one step.
    shared = next(
        (n for n, tokens in enumerate(zip(*openers, strict=False)) if len(set(tokens)) > 1),
        min(map(len, openers)),
    )
    if shared:
        start = torch.tensor([openers[0][:shared]], device=device)
        logits = network(input_ids=start, cache=cache, logits_to_keep=1).logits[:, -1]
    rows, unfinished = [opener[:shared] for opener in openers], list(range(len(openers)))
    cache.reorder_cache(torch.zeros(len(rows), dtype=torch.long, device=device))
    logits = logits.expand(len(rows), -1)
    likelihoods: list[float] = []  # of the doubted opener's tokens
    while True:
        kept = []
        drawn = _draw(logits, unsaid, prompt.temperature, random)
        for place, (number, token) in enumerate(zip(unfinished, drawn, strict=True)):
            row, opener = rows[number], openers[number]
            is_given = len(row) < len(opener)
            if not is_given and prompt.openers[number] == prompt.doubted:
                likelihoods.append(float(logits[place].float().log_softmax(0)[token]))
            row.append(opener[len(row)] if is_given else token)
            if is_given or not (token in stops or len(row) >= len(opener) + prompt.most_tokens):
                kept.append(place)
        if not kept:
            if sum(likelihoods) < LEAST_SURE * len(likelihoods):
                number = prompt.openers.index(prompt.doubted)
                rows[number] = openers[number]
            return rows
        if len(kept) < len(unfinished):
            cache.reorder_cache(torch.tensor(kept, device=device))
        unfinished = [unfinished[place] for place in kept]
        last = torch.tensor([rows[number][-1:] for number in unfinished], device=device)
        logits = network(input_ids=last, cache=cache).logits[:, -1]


def _draw(
    logits: Tensor, unsaid: list[int], temperature: float, random: torch.Generator
) -> list[int]:
    scores = logits.to("cpu", torch.float32, copy=True)
    scores[:, unsaid] = -math.inf
    if not temperature:
        return scores.argmax(1).tolist()
    scores[scores < scores.amax(1, keepdim=True) + math.log(LEAST_SHARE)] = -math.inf
    return (scores / temperature).softmax(1).multinomial(1, generator=random)[:, 0].tolist()
