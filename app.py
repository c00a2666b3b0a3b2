"""Start with `streamlit run app.py`. Streamlit imports this for the server, and runs it for each page."""

import streamlit as st

from corewalk.app.streamlit import server
from corewalk.app.streamlit.app import main, warm_up

if __name__ == "__main__":
    main()
else:
    app = st.App(__file__, **server.settings(warm_up))
