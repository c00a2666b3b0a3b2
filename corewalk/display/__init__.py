"""Colours, short phrases and HTML. They know no corewalk type, so that every type can use them."""
