"""Traces references that are written with torch. Only this package imports it."""
