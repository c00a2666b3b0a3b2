"""Documents, what can be told of a mention from its tokens, and features of pairs of mentions."""
