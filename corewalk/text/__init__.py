"""Documents and how to edit them. Nothing here depends on the language."""
