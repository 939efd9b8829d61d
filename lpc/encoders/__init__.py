"""Pretrained image and sentence models."""
