"""The Streamlit app. No other package imports Streamlit."""
