"""The features f(i,j) of pairs of mentions, and which pairs are candidates."""
