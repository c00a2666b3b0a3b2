"""Measurements of speed and accuracy, and the command that rebuilds the shipped models."""
