"""Writes large, realistic DSH homes in format v4, with words planted in them to search for."""
