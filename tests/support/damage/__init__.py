"""Builds the damage that DSH's users meet, without Moorage's help."""
