"""The learned mention finder."""
