"""How good a table and a model are: summaries, splits, checks, scores and comparisons."""
