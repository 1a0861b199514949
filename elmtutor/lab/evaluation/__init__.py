"""How good a table and a model are: checks, measures, scores, leaks and comparisons."""
