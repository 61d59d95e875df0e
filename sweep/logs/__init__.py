"""Measured runs: from a trainer's log to its steady speed and MFU."""
