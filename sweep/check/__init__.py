"""Testing a stored run, and comparing it with a baseline by meaning."""
