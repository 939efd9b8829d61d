"""Rules about words: which names a text mentions, and which lines can be said again."""
