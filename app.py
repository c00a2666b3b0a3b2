"""Start with `streamlit run app.py`."""

from corewalk.ui.app import main

main()
