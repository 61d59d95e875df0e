"""A reader for each format. It yields `events`, and computes nothing that another format needs too."""
