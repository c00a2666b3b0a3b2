"""The mathematics: arrays in, arrays out. Nothing here knows of text, files or pictures."""
