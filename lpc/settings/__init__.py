"""The settings of every command, and how they are chosen."""

from lpc.settings.base import NumberList, Settings, Values, Words
from lpc.settings.commentate import CommentateSettings, VoiceSettings
from lpc.settings.resolution import (
    chosen_values,
    invalid_settings,
    named_model,
    part_of,
    read_config,
    resolve,
    validate,
)
from lpc.settings.stages import (
    IMAGE_TEXT_ENCODER,
    ClusterSettings,
    EvaluateSettings,
    IngestSettings,
    SamplingSettings,
    TrainSettings,
    TuneSettings,
)

__all__ = [
    "IMAGE_TEXT_ENCODER",
    "ClusterSettings",
    "CommentateSettings",
    "EvaluateSettings",
    "IngestSettings",
    "NumberList",
    "SamplingSettings",
    "Settings",
    "TrainSettings",
    "TuneSettings",
    "Values",
    "VoiceSettings",
    "Words",
    "chosen_values",
    "invalid_settings",
    "named_model",
    "part_of",
    "read_config",
    "resolve",
    "validate",
]
