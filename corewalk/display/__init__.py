"""Colours, short phrases and HTML. These import no corewalk type, so that every type can use them."""
