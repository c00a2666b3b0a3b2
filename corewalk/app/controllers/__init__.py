"""One controller for each page: a typed state, `handle(event)` and `data()`. None of it knows Streamlit.

A page's state belongs to one tab. An event that changes the workspace carries the document or model that was
on screen, and is refused if that has changed since.
"""
