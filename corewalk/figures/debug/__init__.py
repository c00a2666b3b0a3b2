"""The debugger's pictures, as plain Plotly specs."""
