"""MFU inside a training loop. Each module is imported on its own, and `flopslib` loads none of them."""
